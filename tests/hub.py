"""A stand-in for the Hub on loopback, with what the real client needs to upload and download a model."""

import base64
import hashlib
import json
import os
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN, READ_ONLY_TOKEN, USER = "hf_writer", "hf_reader", "someone"
_REPO = r"([\w.-]+/[\w.-]+)"


def _sha(content):
    return hashlib.sha1(content).hexdigest()


def _head(files):
    return _sha(repr([(name, _sha(data)) for name, data in files.items()]).encode())


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, hub = unquote(urlsplit(self.path).path), self.server
        is_write = self.command == "POST" and "validate-yaml" not in path
        status, content, headers = 404, {"error": "not found"}, {"X-Error-Code": "EntryNotFound"}
        if is_write and self.headers.get("Authorization") != f"Bearer {TOKEN}":
            status, content, headers = 403, {"error": "this token may only read"}, {}
        elif any(f"/{name}/" in f"{path}/" for name in hub.private) and "Authorization" not in self.headers:
            status, headers = 401, {"X-Error-Code": "RepoNotFound"}
        else:
            for pattern, action in hub.routes:
                if match := re.fullmatch(pattern, path):
                    with suppress(KeyError):
                        content, status, headers = action(body, *match.groups()), 200, {}
                    break
        if (named := re.match(f"/{_REPO}/resolve/([^/]+)", path)) and status != 401:
            with suppress(KeyError):
                headers["X-Repo-Commit"] = _head(hub.files(*named.groups()))
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content), "ETag": f'"{_sha(content)}"'}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = answer


class Hub(ThreadingHTTPServer):
    """`repositories` holds the files of each one's main branch by name, and `branches` those of its others."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.large_files, self.private = {}, {}, set()
        self.branches = {}
        # The client's upload of large files makes a deprecated call, so only a test in a process of its own sets these.
        self.large_suffixes = ()
        self.routes = [
            ("/api/repos/create", self.create),
            ("/api/validate-yaml", lambda _: {"errors": [], "warnings": []}),
            (f"/api/models/{_REPO}/preupload/.*", self.choose_upload_modes),
            (rf"/{_REPO}\.git/info/lfs/objects/batch", self.offer_uploads),
            (r"/lfs/(\w+)", lambda body, digest: self.large_files.update({digest: body})),
            (f"/api/models/{_REPO}/commit/(.*)", self.commit),
            (f"/api/models/{_REPO}/tree/([^/]+)", self.tree),
            (f"/api/models/{_REPO}/branch/(.*)", self.branch),
            (f"/api/models/{_REPO}(?:/revision/(.*))?", self.describe),
            (f"/{_REPO}/resolve/([^/]+)/(.*)", lambda _, repository, at, name: self.files(repository, at)[name]),
        ]
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def environment(self, home, token=TOKEN):
        """For a process that talks to this Hub alone."""
        kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        quiet = dict.fromkeys(("HF_HUB_DISABLE_XET", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_PROGRESS_BARS"), "1")
        own = {"HF_ENDPOINT": self.url, "HF_HOME": str(home), "no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"}
        return kept | quiet | own | ({"HF_TOKEN": token} if token else {})

    def files(self, repository, revision):
        branches = {"main": self.repositories[repository], **self.branches.get(repository, {})}
        return (branches | {_head(files): files for files in branches.values()})[revision or "main"]

    def branch(self, _, repository, name):
        self.branches.setdefault(repository, {}).setdefault(name, dict(self.repositories[repository]))

    def create(self, body):
        request = json.loads(body)
        repository = f"{request.get('organization') or USER}/{request['name']}"
        if repository not in self.repositories and (request.get("private") or request.get("visibility") == "private"):
            self.private.add(repository)
        self.repositories.setdefault(repository, {})
        return {"url": f"{self.url}/{repository}"}

    def choose_upload_modes(self, body, _):
        paths = [file["path"] for file in json.loads(body)["files"]]
        modes = ["lfs" if path.endswith(self.large_suffixes) else "regular" for path in paths]
        files = zip(paths, modes, strict=True)
        return {"files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in files]}

    def offer_uploads(self, body, _):
        wanted = json.loads(body)["objects"]
        return {
            "objects": [file | {"actions": {"upload": {"href": f"{self.url}/lfs/{file['oid']}"}}} for file in wanted]
        }

    def commit(self, body, repository, revision):
        files = self.files(repository, revision)
        for change in map(json.loads, body.splitlines()):
            kind, value = change["key"], change["value"]
            if kind == "deletedFile":
                del files[value["path"]]
            elif kind == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif kind == "lfsFile":
                files[value["path"]] = self.large_files[value["oid"]]
        head = _head(files)
        return {"commitUrl": f"{self.url}/{repository}/commit/{head}", "commitOid": head}

    def tree(self, _, repository, revision):
        files = self.files(repository, revision).items()
        return [{"type": "file", "path": name, "size": len(data), "oid": _sha(data)} for name, data in files]

    def describe(self, _, repository, revision):
        files = self.files(repository, revision)
        siblings = [{"rfilename": name} for name in files]
        return {"id": repository, "sha": _head(files), "siblings": siblings, "private": repository in self.private}
