def test_this_machine_is_timed_and_runs_refine_it(meshplan, tiny, tmp_path):
    profile = tmp_path / "here.yaml"
    result = meshplan.json("calibrate", "-o", profile, "--time=4s", "--device=cpu")
    assert set(result["errors"]) >= {"gemm", "attention", "elementwise", "optimizer", "collectives"}
    assert "torch 2.11" in profile.read_text()
    report = tmp_path / "report.json"
    ran = meshplan.json("run", tiny, "--gpus=2", "--node", profile, "--device=cpu", "--steps=3", "-o", report)
    assert ran["predicted"]["job"]["cluster"]["node"] == str(profile)
    again = meshplan.json("calibrate", report, "--node", profile, "-o", profile)
    assert again["errors"]["step_time"]["fitted"] <= again["errors"]["step_time"]["before"]
