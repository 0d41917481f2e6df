"""`engrain view` and the exported page, in Chromium, and the server's guards."""

import json
import os
import shutil
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from helpers import SHOP, project, write
from viewing import HOSTILE, HOSTILE_FILES, ODD_FILE, ODD_SYMBOL, viewer

from engrain.interfaces.cli import main

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
TEST = "from shop.cart import Cart\ndef test_total():\n    Cart().total()\n"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    files = {**SHOP, **HOSTILE_FILES, "tests/test_cart.py": TEST, "secret.env": "KEY=1"}
    files["README.md"] = "# Taxes\n\nThey come from `shop.tax.vat`.\n"
    with project(root := tmp_path_factory.mktemp("shop"), files) as engine:
        engine.ingest_fact("The rate is a sixth", key="rate")
        rate = engine.ingest_fact("The rate is a fifth", key="rate", about=["vat"]).id
        price = engine.ingest_fact("Ten costs twelve", depends_on=[rate]).id
        engine.ingest_fact("A hundred costs ten times that", depends_on=[price])
        for text in ("Receipts are plain", "Receipts are short", "Receipts are private"):
            engine.ingest_fact(text, about=["send_receipt"])
        engine.ingest_fact(HOSTILE, key="../key", about=[ODD_FILE])
        engine.ingest_skill("Refund an order", ["Find it", "Pay it back"])
        engine.report_outcome("Refund an order", True)
    return write(root, {"shop/mail.py": "def send_receipt(address):\n    return post(address)\n"})


@pytest.fixture(scope="module")
def address(root, tmp_path_factory):
    with viewer(root, tmp_path_factory.mktemp("home"), "--no-open") as address:
        yield address


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not found:
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop("Chromium was not found. Install it, or give its path in CHROMIUM.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=found,
            args=["--disable-gpu"],
            env={"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("home"))},
        )
        yield browser.new_page(viewport={"width": 900, "height": 560}, reduced_motion="reduce")
        browser.close()


@pytest.fixture
def page(window):
    """It fails a test in which a script throws, breaks the policy or opens an alert."""
    troubles = []
    listeners = {
        "pageerror": lambda error: troubles.append(error),
        "dialog": lambda dialog: (troubles.append(dialog.message), dialog.dismiss()),
        "console": lambda said: "Failed to load" in said.text or troubles.append(said.text),
    }
    for event, listener in listeners.items():
        window.on(event, listener)
    yield window
    for event, listener in listeners.items():
        window.remove_listener(event, listener)
    assert troubles == []


def see(page, selector, text):
    """Wait until such an element holds exactly these characters, and fail if none comes to."""
    page.wait_for_function(
        "([selector, text]) => [...document.querySelectorAll(selector)]"
        ".some((own) => own.checkVisibility() && own.textContent.includes(text))",
        arg=[selector, text],
    )


def follow(page, selector, text):
    page.locator(selector, has_text=text).first.press("Enter")


def search(page, text):
    page.keyboard.press("/")
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def test_the_map_leads_from_communities_to_source_callers_and_impact(page, address):
    page.goto(address)
    see(page, ".panel h1", "Code")
    follow(page, ".panel .row", "symbols")
    see(page, ".panel .badge", "community")
    page.locator(".surface").press("ArrowRight")
    see(page, ".tip", "shop/tax.py")
    tip = page.locator(".tip").bounding_box()
    page.mouse.click(tip["x"] + tip["width"] / 2, tip["y"] + tip["height"] + 20)
    see(page, ".panel h1", "tax.py")
    follow(page, ".panel .row", "vat")
    see(page, ".source [data-line='5']", "return amount * RATE")
    see(page, ".panel .card", "The rate is a fifth")
    follow(page, ".panel .row", "Taxes")
    see(page, ".panel pre", "They come from")
    page.go_back()
    follow(page, ".tabs a", "Callers")
    see(page, ".panel .row", "Cart.total")
    follow(page, ".tabs a", "Impact")
    see(page, ".panel .row", "test_total")
    page.keyboard.press("Escape")
    see(page, ".panel h1", "tax.py")
    search(page, "Cart.total")
    see(page, ".source", "Rounding happens once")
    page.keyboard.press("t")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(15, 18, 24)"


def test_memories_show_their_records_and_can_be_settled(page, address, root):
    page.goto(f"{address}#memory?id=m2")
    see(page, ".detail .step", "The rate is a sixth")
    see(page, ".detail .card", "A hundred costs ten times that")
    follow(page, ".shelves a", "Skills")
    follow(page, ".list .card", "1 success, 0 failures")
    see(page, ".steps", "Pay it back")
    follow(page, ".shelves a", "Review")
    for word, verb in (("plain", "Confirm"), ("short", "Retract"), ("private", "Forget")):
        follow(page, ".list .card", word)
        see(page, ".statement", word)
        follow(page, ".detail button", verb)
        if verb != "Confirm":
            follow(page, "dialog button", verb)
        page.locator(".list .card", has_text=word).wait_for(state="detached")
    see(page, ".list", "Nothing to review")
    with project(root) as engine:
        settled = [engine.get(id) for id in ("m5", "m6", "m7")]
    assert [own.status for own in settled] == ["current", "retracted", "forgotten"]
    assert settled[0].about[0].state == "current"


def test_a_context_shows_its_layers_costs_and_reasons(page, address):
    page.goto(f"{address}#context")
    page.get_by_label("Budget").fill("300")
    page.get_by_label("Question").fill("the vat rate")
    page.keyboard.press("Enter")
    see(page, ".summary", "of 300 tokens")
    context = json.loads(call(address, "context", query="the vat rate", budget=300)[1])
    assert {"Code", "Facts"} <= {item["layer"] for item in context["items"]}
    for selector, field in ((".item .cost", "tokens"), (".item .why", "why")):
        expected = [str(item[field]) for item in context["items"]]
        assert page.locator(selector).all_text_contents() == expected
    see(page, ".layer h2", "Facts")


@pytest.mark.parametrize("form", ["served", "exported"])
def test_hostile_names_stay_text(page, address, root, tmp_path, form):
    if form == "exported":
        with project(root) as engine:
            engine.export("html", tmp_path / "graph.html", memories=True)
        address = (tmp_path / "graph.html").as_uri()
    asked = []
    page.on("request", note := lambda request: asked.append(request.url))
    page.goto(f"{address}#map")
    see(page, ".panel h1", "Code")
    search(page, "caller")
    see(page, ".panel h1", "caller")
    if form == "served":
        follow(page, ".tabs a", "Callers")
    follow(page, ".panel .row", ODD_SYMBOL)
    see(page, ".panel h1", ODD_SYMBOL)
    page.keyboard.press("Escape")
    see(page, ".panel .title", ODD_FILE.replace("\n", "\\n"))
    see(page, ".panel .card", HOSTILE)
    page.goto(f"{address}#memory")
    see(page, ".view:not(.map) .card", HOSTILE)
    page.remove_listener("request", note)
    assert page.locator("body img, body script").count() == 0
    assert all(url.startswith((address, "data:")) for url in asked)


def test_the_page_says_when_it_is_building_empty_or_stopped(page, tmp_path, scratch_home):
    def building(route):
        route.fulfill(json=status | held) if held else route.fallback()

    held = {
        "graph_state": "building",
        "progress": {"stage": "Parsing", "done": 1200, "total": 3000},
    }
    opener = write(tmp_path, {"open": f'#!/bin/sh\necho "$1" >{tmp_path}/opened\n'}) / "open"
    opener.chmod(0o700)
    (root := tmp_path / "empty").mkdir()
    with viewer(root, scratch_home, BROWSER=str(opener)) as address:
        status = json.loads(call(address, "status")[1])
        page.route("**/api/status", building)
        page.goto(address)
        see(page, ".cover", "Parsing: 1,200 of 3,000")
        held.clear()
        see(page, ".cover", "No code to map")
        page.keyboard.press("2")
        see(page, ".list", "No facts yet")
        invitation = (tmp_path / "opened").read_text().strip()
        assert urlsplit(address).path.strip("/") not in invitation
        assert [request(invitation)[0] for _ in "12"] == [307, 403]
    follow(page, ".shelves a", "Turns")
    see(page, ".list", "The viewer has stopped")


def request(url, body=None, **headers):
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc)
    connection.request("GET" if body is None else "POST", parts.path, body, headers)
    response = connection.getresponse()
    return response.status, response.read().decode(), response.headers


def call(address, operation, **values):
    return request(f"{address}api/{operation}", json.dumps(values))


def test_only_its_own_page_with_the_token_is_answered(address):
    origin, port = address.rsplit("/", 2)[0], urlsplit(address).port
    assert origin == f"http://127.0.0.1:{port}"
    for path, body in (("", None), ("live.js", None), ("api/status", "{}")):
        assert request(address + path, body, Origin=origin)[0] == 200
        assert request(address + path, body, Host=f"localhost:{port}")[0] == 200
        assert request(f"{origin}/{path}", body)[0] == 403
        assert request(f"{address[:-2]}%C3%A9/{path}", body)[0] == 403
        assert request(address + path, body, Host=f"rebound.example:{port}")[0] == 403
        for other in ("null", "http://other.example", f"http://127.0.0.1:{port + 1}"):
            assert request(address + path, body, Origin=other)[0] == 403
    assert (
        "default-src 'none'; script-src 'self';" in request(address)[2]["Content-Security-Policy"]
    )
    assert [request(address + path)[0] for path in ("__init__.py", "../report.py")] == [404, 404]


@pytest.mark.parametrize(
    ("operation", "values", "said"),
    [
        ("export", {"format": "log", "path": "out"}, "has no 'export'"),
        ("forget", {"everything": True}, "takes no 'everything'"),
        ("get", {"id": 3}, "Expected `str`"),
        ("latest", {"kinds": [], "standings": [], "limit": 0}, "limit"),
        ("source", {"path": "shop/tax.py", "first": 0, "last": 1}, "first"),
        ("source", {"path": "secret.env", "first": 1, "last": 1}, "not an indexed file"),
        ("source", {"path": "shop/../secret.env", "first": 1, "last": 1}, "not an indexed file"),
    ],
)
def test_what_the_page_does_not_need_is_refused(address, operation, values, said):
    status, body, _ = call(address, operation, **values)
    assert (status, said in body) == (400, True), body


def test_memories_are_paged_from_the_latest(address):
    asked = {"kinds": ["fact"], "standings": ["current", "superseded"], "limit": 2}
    first = json.loads(call(address, "latest", after="m5", **asked)[1])
    second = json.loads(call(address, "latest", after=first["next"], **asked)[1])
    assert [own["id"] for own in first["items"] + second["items"]] == ["m4", "m3", "m2", "m1"]
    assert second["next"] is None


def test_a_port_that_is_taken_is_an_error(address, root, capsys):
    port = str(urlsplit(address).port)
    assert main(["view", "--no-open", "--port", port, "--root", str(root)]) == 2
    assert "Name another with --port" in capsys.readouterr().err
