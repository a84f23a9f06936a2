"""Records what an earlier release stores and returns. The tests beside this file replay the recording.

    python -m tests.compatibility.generate RELEASE_CHECKOUT FORMAT_1_CHECKOUT

RELEASE_CHECKOUT is a clone at commit 9851925 (release 0.1.0), and FORMAT_1_CHECKOUT one at commit 6277877
(database format 1). Run `scripts/install` in each first. Never edit the recorded files by hand.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.compatibility.schema_fields import list_public_names
from tests.helpers.classroom_client import AUTH_FLAGS, ApiClient, Room
from tests.helpers.server import require_chromium, run_server

OUTPUT_DIRECTORY = Path(__file__).with_name("release_0_1_0")
NETWORK = {"kind": "network", "dtype": "float64", "data": {"name": "circle", "size": 100}}
DIGITS = {"name": "digits", "size": 100}
SURFACE = {"kind": "surface", "surface": {"name": "bowl"}, "optimizer": {"type": "sgd"}}
# name: (run spec, number of steps to train)
RUN_CASES = {
    "network": (NETWORK, 40),
    "regression": (NETWORK | {"data": {"name": "sine"}, "schedule": {"type": "cosine", "epochs": 9}}, 40),
    "table with missing values": (NETWORK | {"data": {"name": "penguins"}}, 40),
    "table regression": (NETWORK | {"data": {"name": "penguins", "target": "body mass"}}, 40),
    "convolution": (NETWORK | {"data": DIGITS, "layers": [{"type": "conv"}, {"type": "dropout"}]}, 8),
    "lstm": (NETWORK | {"data": {"name": "first_bit", "length": 5}, "layers": [{"type": "lstm"}]}, 20),
    "autoencoder": ({"kind": "autoencoder", "dtype": "float64", "data": DIGITS, "corruption": 0.2}, 12),
    "pretraining": ({"kind": "pretraining", "dtype": "float64", "data": DIGITS}, 70),
    "perceptron": ({"kind": "perceptron"}, 5),
    "surface": (SURFACE, 5),
    "hopfield": ({"kind": "hopfield"}, 60),
    "tour": ({"kind": "tour"}, 30),
    "comparison": ({"kind": "comparison", "runs": [NETWORK, NETWORK | {"data": {"name": "penguins"}}]}, 22),
}
RUN_PAGE_URLS = [
    "/#dtype=float64",
    "/#dtype=float64&data=(name:penguins)",
    "/#dtype=float64&data=(name:drawn_points)",
    "/#each=(dtype:float64,data:(name:penguins))&runs=[(seed:1),(seed:2)]",
    "/images#dtype=float64&data=(name:digits,size:100)",
    "/optimizers",
    "/neurons/perceptron#seed=0",
    "/neurons/sigmoid",
    "/neurons/towers#dtype=float64",
    "/autoencoders#dtype=float64&data=(name:digits,size:100)",
    "/autoencoders/pretraining#dtype=float64&data=(name:digits,size:100)",
    "/memory",
    "/memory/tour",
    "/memory/recurrent#dtype=float64&data=(name:first_bit,length:5,size:100)",
]


def write_json(name, value):
    (OUTPUT_DIRECTORY / name).write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", "utf-8")


def create_csv():
    """Return a CSV file in which `height` and `colour` have missing values, and `rare` is zero in all rows
    but two.
    """
    rows = [
        f"{'' if k % 7 == 3 else 150 + 7 * k % 40},{['red', 'blue', 'NA'][k * k % 5 % 3]},"
        f"{k % 11 / 4},{int(k in (5, 30))},{'yes' if 7 * k % 40 > 18 else 'no'}"
        for k in range(60)
    ]
    return "\n".join(["height,colour,width,rare,label", *rows]).encode()


def record_run(client, run_id):
    path = f"/api/runs/{run_id}"
    report = client.get(path)
    result = {key: report.get(key) for key in ("state", "step", "epoch", "metrics", "members")}
    weights = {name: values[:3] for name, values in list(client.get(f"{path}/weights").items())[:2]}
    return {"timeline": client.get(f"{path}/timeline"), "result": result, "weights": weights}


def record_runs(server):
    client, recorded = ApiClient(server), {}
    for name, (spec, steps) in RUN_CASES.items():
        run_id = client.create_run(spec)
        client.send_request("POST", f"/api/runs/{run_id}/train", {"steps": steps})
        recorded[name] = record_run(client, run_id)
    edits = [
        {"step": 5, "changes": {"optimizer": {"type": "momentum", "learning_rate": 0.05}}},
        {"step": 9, "weight": {"name": "0.weight", "index": [1, 0], "value": 0.5}},
        {"step": 12, "changes": {"data": {"name": "penguins", "test_share": 0.1}}},
    ]
    timeline = {"spec": RUN_CASES["table with missing values"][0], "edits": edits, "step": 30}
    recorded["edits"] = record_run(client, client.create_run(timeline))
    write_json("runs.json", recorded)


def record_database(command, name):
    has_uploads = name != "format_1"
    with run_server(*AUTH_FLAGS, command=command) as server:
        room = Room(server, "期末 class")
        teacher, students = room.teacher, [room.join("Ada"), room.join("李雷")]
        tool_key = teacher.create("/api/keys", {"name": "Notebook"})["key"]
        specs = [NETWORK]
        if has_uploads:
            specs.append(NETWORK | {"data": {"name": "upload", "id": teacher.upload(create_csv())["id"]}})
            students[0].upload(create_csv())
        paths, replays = ["/api/rooms", "/api/keys", f"{room.path}/assignments"], {}
        for spec in specs:
            assignment_id = room.create_assignment(spec=spec, leaderboard=True, budget={"epochs": 50})
            for student, epochs in zip(students, (40, 2), strict=True):
                run_id = student.create_run(spec, epochs)
                replays[student.submit(assignment_id, run_id)["id"]] = record_run(student, run_id)["result"]
            paths += [f"/api/assignments/{assignment_id}/{part}" for part in ("submissions", "leaderboard")]
        run_id = students[0].create_run(specs[-1], 3)
        recorded = record_run(students[0], run_id)
        setups = {"Timeline": recorded["timeline"], "Spec": recorded["timeline"]["spec"]}
        experiments = {
            title: students[0].create("/api/experiments", {"name": title, "setup": setup})["id"]
            for title, setup in setups.items()
        }
        student_paths = ["/api/me", "/api/experiments", *["/api/datasets"] * has_uploads]
        if has_uploads:
            paths.append(f"/api/datasets/{specs[-1]['data']['id']}")
        # Record two bugs of the earlier release: an unconverged run scores 0, and a run passes on leaked test
        # examples.
        other_room = Room(server, "Wrong results")
        student = other_room.join("Bo")
        convergence_assignment_id = other_room.create_assignment(
            spec=SURFACE, open=["optimizer"], goal={"metric": "arrival", "at_most": 200}
        )
        converged_student = other_room.join("Cy")
        student.submit(convergence_assignment_id, student.create_run(SURFACE))
        converged_student.submit(
            convergence_assignment_id,
            converged_student.create_run(SURFACE | {"optimizer": {"type": "sgd", "learning_rate": 0.4}}, 150),
        )
        edit = {"step": 20, "changes": {"data": NETWORK["data"] | {"test_share": 0.9}}}
        run_id = student.create_run({"spec": NETWORK, "edits": [edit], "step": 25})
        leaky_submission_id = student.submit(
            other_room.create_assignment(spec=NETWORK, open=["data"]), run_id
        )["id"]
        paths[0] = room.path
        recording = {
            "room": room.id,
            "student_token": students[0].secret,
            "tool_key": tool_key,
            "teacher_responses": {path: teacher.get(path) for path in paths},
            "student_responses": {path: students[0].get(path) for path in student_paths},
            "grades": room.get_grades_csv().decode(),
            "replays": replays,
            "experiments": experiments,
            "experiment_result": recorded["result"],
            "arrival_assignment": convergence_assignment_id,
            "leaky_submission": {"id": leaky_submission_id, "result": record_run(student, run_id)["result"]},
        }
        write_json(f"{name}.json", recording)
        (path := OUTPUT_DIRECTORY / f"{name}.sqlite3").unlink(missing_ok=True)
        subprocess.run([command, "backup", path, "--data-dir", server.data_dir], check=True)


def record_links(server, browser):
    links = []
    for url in RUN_PAGE_URLS:
        page = browser.new_page(base_url=server.url)
        page.goto(url)
        kind_selector = "[data-kind=comparison]" if "runs=" in url else ""
        playback_bar = page.locator(f"#transport[data-settled=true]{kind_selector}")
        for epoch in range(1, 4):
            playback_bar.locator("[data-action=epoch]").click()
            page.get_by_test_id("epoch").filter(has_text=str(epoch)).wait_for()
        page.get_by_role("button", name="Share", exact=True).click()
        page.wait_for_function("() => document.querySelector('#share input').value.includes('step:')")
        link = page.locator("#share input").first.input_value().removeprefix(server.url)
        result = record_run(ApiClient(server), playback_bar.get_attribute("data-run"))["result"]
        links.append({"link": link, "result": result})
        page.close()
    write_json("links.json", links)


def main(release_checkout, format_1_checkout):
    command = Path(release_checkout, ".venv/bin/glassnet")
    with run_server(command=command) as server, sync_playwright() as playwright:
        write_json("api.json", list_public_names(server.api.get("/openapi.json").json()))
        record_runs(server)
        record_links(server, playwright.chromium.launch(executable_path=require_chromium()))
    record_database(command, "format_2")
    record_database(Path(format_1_checkout, ".venv/bin/glassnet"), "format_1")
    python_docs = Path(release_checkout, "docs/python.md").read_text("utf-8")
    examples = re.findall(r"```pycon\n(.*?)```", python_docs, re.DOTALL)
    (OUTPUT_DIRECTORY / "python_examples.txt").write_text("\n".join(examples), "utf-8")
    checker_command = [
        command.with_name("python"),
        "-m",
        "glassnet.app.lessons",
        OUTPUT_DIRECTORY / "lessons",
    ]
    subprocess.run(checker_command, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
