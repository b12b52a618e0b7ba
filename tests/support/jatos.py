"""A stand-in for a JATOS server, on the loopback."""

import json
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Lock, Thread
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit


class Jatos(ThreadingHTTPServer):
    """`link` starts a run. Each load of the page adds a text to the run's `data`, as in JATOS.

    While `fault` is "down" nothing is saved. "unanswered" saves once but fails to say so.
    `rivals` is how many times someone else writes to the batch session first.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.link = f"{self.url}/publix/code"
        self.runs, self.batch, self.lock = [], {"data": {}, "version": 1}, Lock()
        self.fault, self.rivals, self.refused = None, 0, 0

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def install(self, archive):
        with zipfile.ZipFile(archive) as packed:
            [properties] = [name for name in packed.namelist() if "/" not in name]
            study = json.loads(packed.read(properties))["data"]
            page = study["componentList"][0]["htmlFilePath"]
            self.assets = {
                "start": packed.read(f"{study['dirName']}/{page}"),
                "endPage.html": packed.read(f"{study['dirName']}/endPage.html"),
                "jatos.js": Path(__file__).with_suffix(".js").read_bytes(),
            }

    def export_zip(self, path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
            for number, run in enumerate(self.runs, 1):
                for load, data in enumerate(run.data, 1):
                    if data:
                        name = f"study_result_{number}/comp-result_{number}{load}/data.txt"
                        packed.writestr(name, data)
            packed.writestr("metadata.json", json.dumps({"data": [{"studyResults": []}]}))
        return path

    def export_text(self, path):
        path.write_text("".join(f"{data}\n" for run in self.runs for data in run.data if data))
        return path

    def answer(self, number, what, body):
        run = self.runs[number - 1]
        if what == "initData":
            ids = {"workerId": f"{number}", "studyResultId": f"{number}"}
            return ids | {"urlQueryParameters": run.query, "batch": self.batch}
        if what == "batch":
            return self._write(**json.loads(body))
        if self.fault == "down":
            self.refused += 1
            return None
        if what == "end":
            run.successful, run.data_at_end = json.loads(body), list(run.data)
            return {}
        run.data[-1] += body
        fault, self.fault = self.fault, None
        return None if fault else {}

    def _write(self, name, value, version):
        data, batch = self.batch["data"], self.batch
        if self.rivals:
            self.rivals -= 1
            batch |= {"data": data | {name: data.get(name, 0) + 1}, "version": batch["version"] + 1}
        if won := version == batch["version"]:
            batch |= {"data": data | {name: value}, "version": version + 1}
        return {"won": won, "batch": batch}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, address = self.server, urlsplit(self.path)
        name = address.path.split("/")[-1]
        if name == "code":
            query = dict(parse_qsl(address.query))
            server.runs.append(SimpleNamespace(query=query, data=[], successful=None))
            return self._send(303, Location=f"/publix/{len(server.runs)}/component/start")
        if name == "start":
            server.runs[int(self.path.split("/")[2]) - 1].data.append("")
        kind = "text/javascript" if name.endswith(".js") else "text/html"
        self._send(200, server.assets.get(name, b"Welcome back"), **{"Content-Type": kind})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        _, _, number, _, what = self.path.split("/")
        with self.server.lock:
            answer = self.server.answer(int(number), what, body)
            content = json.dumps(answer).encode()
        self._send(502 if answer is None else 200, content)

    def _send(self, status, content=b"", **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(content))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
