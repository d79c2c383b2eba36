"""Every request that the API's docs offer gets a useful answer."""

from reslice.main import create_app

OPENAPI = create_app().openapi()


def examples_of(operation):
    content = operation["requestBody"]["content"]["application/json"]
    schema = content["schema"]
    if "$ref" in schema:
        schema = OPENAPI["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    return [*schema.get("examples", ()), *(example["value"] for example in content.get("examples", {}).values())]


def test_every_endpoint_has_examples_and_answers_them(client):
    posts = {path: item["post"] for path, item in OPENAPI["paths"].items() if "post" in item}
    assert len(posts) >= 6
    for path, operation in posts.items():
        assert examples_of(operation), f"{path} has no example"
        for example in examples_of(operation):
            response = client.post(path, json=example)
            assert response.status_code == 200, (path, response.text)
            reply = response.json()
            assert not [found for found in reply.get("diagnostics", ()) if found["severity"] == "error"], path
            assert not reply.get("refusal"), path
            for field in ("valid", "found", "steps", "files", "passes"):
                assert reply.get(field, True), f"{path} gives no {field}"
