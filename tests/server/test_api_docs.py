from playwright.sync_api import expect


def test_the_api_docs_work_offline_under_the_policy_and_a_prefix(browser, probe_server):
    base = f"{probe_server(root_path='/tools').url}/tools"
    with browser.new_context() as context:
        page = context.new_page()
        requested, errors = [], []
        page.on("request", lambda request: requested.append(request.url))
        page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: errors.append(str(error)))

        page.goto(f"{base}/docs")
        operation = page.locator(".opblock", has_text="/healthz")
        operation.locator(".opblock-summary-control").click()
        operation.get_by_role("button", name="Try it out").click()
        operation.get_by_role("button", name="Execute").click()

        expect(operation.locator(".live-responses-table")).to_contain_text('"status": "ok"', timeout=30_000)
    assert f"{base}/healthz" in requested
    assert [url for url in requested if not url.startswith(f"{base}/")] == []
    assert errors == []
