"""Models by name, against servers on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

TOKEN = "hf_notARealToken"
SIZES = {"hidden_size": 8, "num_attention_heads": 2, "num_hidden_layers": 1, "intermediate_size": 16, "vocab_size": 10}
CONFIG = json.dumps({"model_type": "llama"} | SIZES)
# Two tables, four attention matrices, three of the MLP, and three norms.
PARAMETERS = 2 * 10 * 8 + 4 * 8 * 8 + 3 * 8 * 16 + 3 * 8
PATH = "/acme/tiny/resolve/main/config.json"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, self.headers["Authorization"]))
        answer = self.server.answers.get(self.path, (404, {"X-Error-Code": "RepoNotFound"}, ""))
        status, headers, body = answer.pop(0) if isinstance(answer, list) else answer
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(answers):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.answers, server.seen, server.url = answers, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def ask(meshplan, tmp_path):
    def run(server, model="acme/tiny", **env):
        env = {"HF_HUB_OFFLINE": "", "HF_TOKEN": TOKEN, "HF_HOME": str(tmp_path), "no_proxy": "*"} | env
        done = meshplan.run("estimate", "--json", "--model", model, env=env | {"HF_ENDPOINT": server.url})
        assert TOKEN not in done.stdout + done.stderr
        return done

    return run


def test_it_asks_again_when_the_hub_is_busy(serve, ask):
    hub = serve({PATH: [(429, {"Retry-After": "0"}, ""), (502, {"Retry-After": "0"}, ""), (200, {}, CONFIG)]})
    assert json.loads(ask(hub).stdout)["parameters"] == PARAMETERS
    assert len(hub.seen) == 3


def test_it_fetches_the_config_alone(serve, ask):
    hub = serve({PATH: (200, {}, CONFIG)})
    assert json.loads(ask(hub).stdout)["parameters"] == PARAMETERS
    assert hub.seen == [(PATH, f"Bearer {TOKEN}")]


def test_the_token_comes_from_a_login_too(serve, ask, tmp_path):
    (tmp_path / "token").write_text(TOKEN + "\n")
    hub = serve({PATH: (200, {}, CONFIG)})
    ask(hub, HF_TOKEN="")
    assert hub.seen == [(PATH, f"Bearer {TOKEN}")]


def test_the_token_follows_a_redirect_only_within_the_hub(serve, ask):
    store = serve({"/blob": (200, {}, CONFIG)})
    hub = serve({PATH: (307, {"Location": "/moved"}, ""), "/moved": (302, {"Location": store.url + "/blob"}, "")})
    assert json.loads(ask(hub).stdout)["parameters"] == PARAMETERS
    assert hub.seen[-1] == ("/moved", f"Bearer {TOKEN}")
    assert store.seen == [("/blob", None)]


def test_the_cache_comes_first(serve, ask, tmp_path):
    folder = tmp_path / "hub/models--acme--tiny"
    for name, text in {"refs/main": "abc123", "snapshots/abc123/config.json": CONFIG}.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text)
    hub = serve({})
    assert json.loads(ask(hub).stdout)["parameters"] == PARAMETERS
    assert hub.seen == []


def test_offline_asks_nothing(serve, ask):
    hub = serve({PATH: (200, {}, CONFIG)})
    assert "HF_HUB_OFFLINE is set" in ask(hub, HF_HUB_OFFLINE="1").stderr
    assert hub.seen == []


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((403, {"X-Error-Code": "GatedRepo"}, ""), "is gated"),
        ((404, {"X-Error-Code": "RepoNotFound"}, ""), "Check the spelling"),
        ((404, {"X-Error-Code": "EntryNotFound"}, ""), "has no config.json"),
        ((401, {}, TOKEN), "does not accept the token"),
        ((503, {"Retry-After": "0"}, ""), "status 503"),
        ((200, {}, f"<html>{TOKEN}</html>"), "is not a config.json"),
        ((302, {"Location": PATH}, ""), "redirects"),
    ],
)
def test_each_failure_has_its_message(serve, ask, answer, message):
    done = ask(serve({PATH: answer}))
    assert done.returncode == 2
    assert message in done.stderr


def test_an_unreachable_hub_leaves_the_presets(serve, ask):
    hub = serve({})
    hub.shutdown()
    hub.server_close()
    assert "Check the network" in ask(hub).stderr
    assert "the preset qwen3-8b stands in" in ask(hub, "Qwen/Qwen3-8B").stdout


def test_an_unknown_family_is_planned_only_on_request(meshplan, job_file):
    config = job_file({"model_type": "newcomer"} | SIZES, "config.json")
    assert "--assume llama" in meshplan.run("estimate", "--model", config).stderr
    result = meshplan.json("estimate", "--model", config, "--assume", "llama")
    assert result["parameters"] == PARAMETERS
    assert "is read as llama" in result["notes"][0]


def test_a_nested_language_model_is_read_with_a_warning(meshplan, job_file):
    config = job_file({"model_type": "newcomer_vl", "llm_config": json.loads(CONFIG)}, "config.json")
    result = meshplan.json("estimate", "--model", config)
    assert result["parameters"] == PARAMETERS
    assert "has not been tested on a real file" in result["notes"][0]
