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
