"""`engrain serve`, as any HTTP or MCP client meets it."""

import base64
import json
import socket
from contextlib import closing

import anyio
import httpx2
import pytest
import schemathesis
from helpers import cli
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from servers import Server, new_token

from engrain.interfaces.http.tools import NAMES
from engrain.remote.wire import route_of
from engrain.service.served import SERVED

BODIES = {
    "remember": {"text": "Owls hunt at night"},
    "turn": {"speaker": "user", "text": "Hello"},
    "recall": {"query": "owls"},
    **{name: {"id": "m1"} for name in ("get", "retract", "confirm")},
    "history": {"id_or_key": "m1"},
    "forget": {"id": ["m1"]},
    "skills add": {"name": "Wave", "steps": ["Lift a hand"]},
    "skills find": {"task": "wave"},
    "skills report": {"id": "m2", "outcome": "success"},
    "client anchors": {"ids": ["m1"]},
    "client import": {"name": "a.csv", "content": "dGV4dApBIGZhY3QK"},
    "client learn": {"found": {"drafts": [], "runs": 0, "skipped": {}}},
}
MANY_ROWS = base64.b64encode(b"text\n" + b"a\n" * 20_001).decode()
GROWS = " postgres://u:pw1234@h/d".rjust(1000, "x")  # when it is redacted
READS = {
    *("context", "recall", "get", "history", "memories", "status", "skills find", "skills list"),
    *(f"client {own}" for own in ("offers", "reminders", "tied", "anchors", "frontier")),
}
TOOL_CALLS = [
    *((name, BODIES.get(name, {}), name in READS) for name in NAMES if name != "skills"),
    *(
        ("skills", {"action": own, **BODIES[f"skills {own}"]}, own == "find")
        for own in ("find", "add", "report")
    ),
]


def client(server, token=None, **query):
    headers = {"Accept": "application/json, text/event-stream"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    return httpx2.Client(base_url=server.url, headers=headers, params=query, verify=False)


@pytest.fixture
def http(server, name):
    with client(server, new_token(server.store, name)) as http:
        yield http


def call_tool(http, tool, arguments):
    call = {"name": tool, "arguments": arguments}
    return http.post(
        "/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    )


def test_every_route_and_tool_with_each_kind_of_token(server, name, http):
    http.post("/v1/remember", json={"text": "The secret is heron"})
    http.post("/v1/skills/add", json=BODIES["skills add"])
    paths = http.get("/openapi.json").json()["paths"]
    assert {route for route, own in paths.items() if "post" in own} == set(map(route_of, SERVED))
    revoked = new_token(server.store, name)
    assert cli("tokens", "revoke", revoked, "--store", server.store, cwd="/").returncode == 0
    holders = [
        (None, 401),
        (revoked, 401),
        (new_token(server.store, name)[:-1] + "g", 401),
        (new_token(server.store, f"{name}x", f"{name}-*"), 403),
    ]
    for token, status in holders:
        with client(server, token, namespace=name) as other:
            replies = [other.post(route_of(own), json=BODIES.get(own, {})) for own in SERVED]
            replies += [call_tool(other, tool, arguments) for tool, arguments, _ in TOOL_CALLS]
            if status == 401:
                replies += map(other.get, ["/metrics", "/openapi.json", "/mcp", "/", "/healthz/"])
            assert {reply.status_code for reply in replies} == {status}
            assert [other.get(own).status_code for own in ("/healthz", "/readyz")] == [200, 200]
    with client(server, new_token(server.store, name, writes=False)) as reader:
        for own in SERVED:
            status = reader.post(route_of(own), json=BODIES.get(own, {})).status_code
            assert status == (200 if own in READS else 403), own
        for tool, arguments, reads in TOOL_CALLS:
            result = call_tool(reader, tool, arguments).json()["result"]
            assert result["isError"] == ("read-only" in str(result)) == (not reads), tool
    assert http.post("/v1/client/frontier").json()["frontier"] == 2
    assert "heron" not in server.log.read_text() + http.get("/metrics").text


def test_a_request_cannot_widen_its_token(server, name):
    with client(server, new_token(server.store, name, roles=["hr"], authority="policy")) as boss:
        boss.post("/v1/remember", json={"text": "Pay is private", "audience": ["hr"]})
        boss.post("/v1/remember", json={"text": "Pay is monthly", "authority": 90})
        assert [own["authority"] for own in boss.post("/v1/memories").json()["items"]] == [30, 90]
    with client(server, new_token(server.store, name, authority="agent")) as http:
        for route, query, body in [
            ("recall", {"include": "default"}, {"query": "pay"}),
            ("recall", {"role": "hr"}, {"query": "pay"}),
            ("recall", {}, {"query": "pay", "roles": ["hr"]}),
            ("remember", {"authority": "user"}, {"text": "Mine"}),
            ("remember", {}, {"text": "Mine", "authority": "user"}),
            ("retract", {}, {"id": "m2"}),
            ("forget", {}, {"everything": True}),
        ]:
            assert http.post(f"/v1/{route}", params=query, json=body).status_code == 403
        for route in ("context", "memories", "status"):
            reply = http.post(f"/v1/{route}").text
            assert "private" not in reply and str(server.store) not in reply


def test_no_route_takes_a_path_or_code(http):
    for route in ("import", "export", "distill", "index", "skills/export", "enrich/ingest"):
        assert http.post(f"/v1/{route}", json={"path": "memory.db"}).status_code == 404
    assert "needs code" in http.post("/v1/context", json={"focus": ["a.py"]}).text
    assert call_tool(http, "update", {}).json()["result"]["isError"]
    named = http.post("/v1/client/import", json={"name": "memory.db", "content": ""})
    assert "the file is empty" in named.text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "memory.test:443"}, 200),
        ({"Host": "memory.test", "Origin": "https://memory.test"}, 200),
        ({"Host": "other.test"}, 421),
        ({"Host": "127.0.0.1@other.test"}, 421),
        ({"Origin": "https://other.test"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_the_host_and_the_origin_are_checked(http, headers, status):
    assert http.post("/v1/status", headers=headers).status_code == status


def test_mistakes_and_excesses_are_refused_with_their_cause(http, server):
    for route, content, message in [
        ("remember?namespce=a", "{}", "not 'namespce'"),
        ("remember", '{"text": "a", "scop": "b"}', "unknown field `scop`"),
        ("remember", "[" * 10**5, "not a JSON object"),
        ("remember", json.dumps({"text": "a" * 1_000_001}), "the limit is 1,000,000"),
        ("client/import", json.dumps({"name": "a", "content": MANY_ROWS}), "over 20,000 rows"),
        ("remember", json.dumps({"text": "a", "source": GROWS}), "source has 1,0"),
        ("context", '{"budget": 200001}', "to 200,000"),
    ]:
        reply = http.post(httpx2.URL(f"{server.url}/v1/{route}"), content=content)
        assert (reply.status_code, message in reply.json()["error"]) == (400, True), reply.text
    assert http.post("/v1/remember", content=iter([b" " * 10**6] * 17)).status_code == 413
    with socket.create_connection(("127.0.0.1", http.base_url.port)) as line:
        head = f"Authorization: {http.headers['Authorization']}\r\nContent-Length: {10**11}"
        line.sendall(f"POST /v1/remember HTTP/1.1\r\nHost: localhost\r\n{head}\r\n\r\n".encode())
        assert line.recv(12).endswith(b"413")  # though no byte of the body has been sent


def test_a_key_makes_a_write_once(http, server):
    def turn(text):
        body = {"speaker": "user", "text": text}
        return http.post("/v1/turn", json=body, headers={"Idempotency-Key": "one"})

    assert turn(" ").status_code == 400  # which does not use the key up
    assert turn("Hello").json() == turn("Hello").json()
    assert turn("Goodbye").status_code == 409
    http.post("/v1/remember", json={"text": "The kestrel nests in the old barn"})
    again = {
        "json": {"text": "The kestrel nests in the new barn"},
        "headers": {"Idempotency-Key": "2"},
    }
    assert "old barn" in http.post("/v1/remember", **again).text
    http.post("/v1/forget", json={"id": ["m2"]})
    assert "was made" in http.post("/v1/remember", **again).json()["error"]
    assert all(b"old barn" not in own.read_bytes() for own in server.store.parent.glob("memory.*"))
    assert http.post("/v1/client/frontier").json()["frontier"] == 4


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_sdks_client_over_streamable_http(server, http, mode):
    async def talk():
        headers = {"Authorization": http.headers["Authorization"]}
        async with (
            httpx2.AsyncClient(headers=headers) as own,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=own), mode=mode) as mcp,
        ):
            tools = {tool.name: tool for tool in (await mcp.list_tools()).tools}
            assert "about" not in tools["remember"].input_schema["properties"]
            await mcp.call_tool("remember", {"text": "The user keeps bees"})
            return (await mcp.call_tool("context", {"query": "bees"})).content[0].text

    assert ", agent] The user keeps bees" in anyio.run(talk)


def test_from_no_token_to_the_rate_limit_and_a_clean_stop(tmp_path):
    def run(*arguments):
        return cli("tokens", *arguments, "--store", server.store, cwd=tmp_path).stdout

    with closing(server := Server(tmp_path / "new.db", tmp_path, "--rate", "2")):
        with client(server) as http:
            assert http.post("/v1/status").status_code == 401
        token = run("create", "user-*", "--label", "shop").strip()
        with client(server, token, namespace="user-1") as http:
            statuses = [http.post("/v1/status").status_code for _ in range(40)]
        assert (statuses[0], 429 in statuses) == (200, True)
        assert "shop (reads and writes user-*" in run("list")
    assert server.process.returncode == 0
    assert all(token[-64:].encode() not in own.read_bytes() for own in tmp_path.iterdir())


def test_schemathesis_finds_no_server_error(server, name, http):
    http.post("/v1/remember", json={"text": "Owls hunt at night"})
    schema = schemathesis.openapi.from_dict(http.get("/openapi.json").json())
    headers = {"Authorization": http.headers["Authorization"]}
    operations = [schema[route_of(own)]["POST"] for own in SERVED]
    checks = [
        schemathesis.checks.not_a_server_error,
        schemathesis.checks.response_schema_conformance,
    ]

    @settings(max_examples=60)
    @given(st.one_of([own.as_strategy(query={"namespace": name}) for own in operations]))
    def run(case):
        case.call_and_validate(server.url, headers=headers, checks=checks)

    run()
