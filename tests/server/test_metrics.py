from prometheus_client.parser import text_string_to_metric_families


def samples(client, name):
    families = text_string_to_metric_families(client.get("/metrics").text)
    found = [sample for family in families for sample in family.samples if sample.name == name]
    return {tuple(value for _, value in sorted(sample.labels.items())): sample.value for sample in found}


def test_requests_are_counted_whichever_worker_answers(probe_client):
    client = probe_client(workers=2, worker_requests=1, quick_seconds=60)
    assert len({client.post("/probe/job/process_id", json=[]).json() for _ in range(3)}) == 3
    client.post("/probe/job/crash", json=[])
    assert samples(client, "reslice_requests_total") == {
        ("POST", "/probe/job/{name}", "200"): 3,
        ("POST", "/probe/job/{name}", "500"): 1,
    }
    assert samples(client, "reslice_request_seconds_count")["/probe/job/{name}",] == 4
    assert samples(client, "reslice_workers_retired_total") == {("recycled",): 3, ("died",): 1}
    assert samples(client, "reslice_jobs_running") == {("quick",): 0, ("slow",): 0, ("audit",): 0}


def test_a_client_cannot_invent_labels(probe_client):
    client = probe_client()
    for number in range(3):
        client.get(f"/missing/{number}")
        client.get(f"/static/{number}")
        client.request(f"METHOD{number}", "/healthz")
    assert samples(client, "reslice_requests_total") == {
        ("GET", "other", "404"): 6,
        ("other", "/healthz", "405"): 3,
    }
