from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import httpx


def test_only_the_apps_own_address_and_pages_are_answered(app):
    origin, secret, _ = app.url.rsplit("/", 2)
    assert app.client.get(app.url).status_code == 200
    for path in ("/", "/run", "/static/app.css", f"/{secret[:-1]}/", f"/{secret}x/", "/é/"):
        refused = app.client.get(origin + path)
        assert refused.status_code == 403
        assert secret not in refused.text
    for headers in ({"Host": "example.test"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1"}):
        assert app.client.get(app.url, headers=headers).status_code == 403
    assert httpx.post(app.url + "approve?mark=x", trust_env=False).status_code == 403
    assert app.state.approved == set()


def test_a_browser_is_refused_without_the_secret_and_from_another_origin(tab, app, tmp_path):
    origin = app.url.rsplit("/", 2)[0]
    assert tab.goto(origin).status == 403
    assert tab.context.cookies() == []
    # Even a page that has learnt the secret can neither send a form nor read an answer.
    (tmp_path / "index.html").write_text(
        f'<form method="post" action="{app.url}open"><button name="path" value="{tmp_path}">Go'
    )
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as other:
        Thread(target=other.serve_forever, daemon=True).start()
        tab.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    assert tab.evaluate("(url) => fetch(url).then(() => 'read', () => 'no')", app.url) == "no"
    with tab.expect_response(app.url + "open") as answer:
        tab.get_by_role("button").click()
    assert answer.value.status == 403
    assert app.state.studies.all() == []
