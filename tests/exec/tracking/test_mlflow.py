import contextlib
import http.server
import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from pathlib import Path

import pytest

RUN = [
    "run",
    "--device=cpu",
    "--gpus=2",
    "--seq-len=16",
    "--global-batch=4",
    "--set=layout={strategy: ddp, tp: 1, pp: 1, micro_batch: 1}",
]
RUN += ["--set=model={layers: 1, hidden: 16, heads: 2, ffn: 16, vocab: 16}"]


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("mlflow"), free_address()
    command = [Path(sys.executable).with_name("mlflow"), "server", "--host=127.0.0.1", f"--port={port}", "--workers=1"]
    env = {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "PATH": str(command[0].parent),
    }
    process = subprocess.Popen(command, cwd=folder, env=env, start_new_session=True)
    try:
        for _ in range(240):
            try:
                urllib.request.urlopen(f"http://127.0.0.1:{port}/health").close()
                break
            except OSError:
                time.sleep(0.5)
        yield f"http://127.0.0.1:{port}"
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def client(server, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    import mlflow

    mlflow.set_tracking_uri(server)
    return mlflow.MlflowClient(server)


def test_a_run_is_read_back_by_mlflows_client(meshplan, server, client, tmp_path):
    parent = client.create_run(client.create_experiment("ours")).info
    env = {"MLFLOW_TRACKING_URI": server, "MLFLOW_RUN_ID": parent.run_id}
    # More metrics than one batch may hold.
    report = meshplan.json(*RUN, "--steps=400", env=env, cwd=tmp_path)
    (run,) = client.search_runs(parent.experiment_id, f"tags.mlflow.parentRunId = '{parent.run_id}'")
    assert run.info.status == "FINISHED"
    assert (
        run.data.params.items()
        >= {"gpus": "2", "per_gpu_batch": "1", "effective_batch": "4", "layout.strategy": "ddp"}.items()
    )
    for side in ("predicted", "measured"):
        assert run.data.metrics[f"{side}.step_seconds"] == pytest.approx(report[side]["step_seconds"])
    losses = sorted(client.get_metric_history(run.info.run_id, "loss"), key=lambda metric: metric.step)
    assert [metric.value for metric in losses] == pytest.approx(report["measured"]["losses"])
    folder = Path(client.download_artifacts(run.info.run_id, "", str(tmp_path)))
    assert json.loads((folder / "report.json").read_text()) == report
    assert json.loads((folder / "trace.json").read_text())["traceEvents"]


def test_a_dead_server_fails_nothing_and_the_report_is_sent_later(meshplan, server, client, job_file, tmp_path):
    dead = {
        "MLFLOW_TRACKING_URI": f"http://me:secret@127.0.0.1:{free_address()}",
        "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    }
    calibrate = ["calibrate", "--job", job_file({"model": "gpt2"}), "--step-seconds=0.4", "-o", "ours.yaml"]
    for command, figure in [([*RUN, "--steps=2"], "loss"), (calibrate, "errors.step_time.fitted")]:
        done = meshplan.run(*command, env=dead, cwd=tmp_path)
        assert done.returncode == 0
        assert "secret" not in done.stderr
        folder = re.search(r"meshplan send (\S+)", done.stderr)[1]
        sent = [
            meshplan.run("send", folder, env={"MLFLOW_TRACKING_URI": server}, cwd=tmp_path).stdout for _ in range(2)
        ]
        assert sent[0] == sent[1]
        assert figure in client.get_run(sent[0].split()[-1].strip(".")).data.metrics


@pytest.mark.parametrize(
    ("more", "header"),
    [
        ({}, "Bearer s3cret"),
        ({"MLFLOW_TRACKING_USERNAME": "me", "MLFLOW_TRACKING_PASSWORD": "s3cret!"}, "Basic bWU6czNjcmV0IQ=="),
    ],
)
def test_it_authenticates_retries_and_prints_no_secret(meshplan, tmp_path, more, header):
    seen = []

    class Busy(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers["Authorization"])
            self.send_response(429 if len(seen) < 3 else 403)
            self.end_headers()
            self.wfile.write(json.dumps({"error_code": seen[-1], "message": seen[-1]}).encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Busy) as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        env = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{mock.server_port}", "MLFLOW_TRACKING_TOKEN": "s3cret"}
        done = meshplan.run(
            *RUN, "--steps=1", env=env | more | {"MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "0"}, cwd=tmp_path
        )
        mock.shutdown()
    assert (done.returncode, seen) == (0, [header] * 3)
    assert "answered 403" in done.stderr
    assert header.split()[1] not in done.stdout + done.stderr


def test_a_reply_that_trickles_in_does_not_hold_a_run(meshplan, tiny, tmp_path):
    def trickle(listener):
        with listener.accept()[0] as connection, contextlib.suppress(OSError):
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
            while True:
                connection.sendall(b" " * 10)
                time.sleep(0.2)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, args=(listener,), daemon=True).start()
        env = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{listener.getsockname()[1]}", "no_proxy": "*"}
        env |= {"HOME": str(tmp_path), "XDG_STATE_HOME": str(tmp_path)}
        done = meshplan.run("run", tiny, "--device=cpu", "--steps=1", env=env, cwd=tmp_path, timeout=60)
    assert done.returncode == 0
    assert "could not log to MLflow" in done.stderr
