import csv
import io
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from cubeline.compiler import InputError, Layer, Matmul, SweepInterrupted, compile, sweep
from cubeline.compiler.cli import main
from cubeline.compiler.policies.catlass import decide

SHAPES = [(16 * size, 256, 512) for size in range(1, 10)]
HOSTILE = ['=HYPERLINK("x")', "+1", "-1", "@a", "<script>alert(1)</script>", "[bold]a", "\x1b[2Jb"]


def times(result):
    return [(row.problem, row.time_us) for row in result.rows]


@pytest.fixture(scope="module")
def in_process():
    return sweep(SHAPES, policy="catlass", workers=1)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "shapes.csv"
    path.write_text("name,m,n,k,count\nrare,128,256,512,1\nbad,1,2,x,1\noften,16,256,512,100\n")
    return path


def test_each_row_is_what_profile_gives():
    result = sweep([Matmul(64, 128, 256)], ["910B2", "910B4"], "catlass", dtype=["f16", "int8"], cache="warm")
    assert [row.variant[:2] for row in result.rows] == [(t, d) for t in ("910B2", "910B4") for d in ("f16", "i8")]
    for row in result.rows:
        program = compile(Matmul(64, 128, 256, dtype=row.variant.dtype), row.variant.target, "catlass")
        report, fields = program.profile("warm").as_dict(), row.as_dict()
        assert all(fields[name] == report[name] for name in ("target", "cycles", "time_us", "cube_utilization"))
        assert fields["schedule"] == report["kernels"][0]["schedule"]


def test_a_row_says_how_far_it_is_from_its_bound_and_what_sets_that():
    decode, prefill = Matmul(1, 4096, 4096, layout_b="col"), Matmul(2048, 2048, 2048)
    rows = {row.problem: row for row in sweep([decode, prefill], policy="catlass").rows}
    assert (rows[decode].bound_by, rows[decode].bottleneck, rows[prefill].bound_by) == ("HBM", "HBM", "cube")
    assert rows[decode].over_bound == pytest.approx(rows[decode].cycles / 1800 / (2 * 4096**2 / 1759e3), rel=0.001)
    assert rows[prefill].over_bound == pytest.approx(1 / rows[prefill].cube_utilization, rel=0.001)


def test_layouts_and_pins_are_compared(tmp_path, capsys):
    (tmp_path / "shapes.csv").write_text("m,n,k\n64,512,256\n")
    options = "--policy catlass --layout-b row nz --cores auto 1 --l1 64x128x256 --preload on --workers 1 --json"
    assert main(["sweep", str(tmp_path / "shapes.csv"), *options.split()]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert [(row["layout_b"], row["schedule"]["cores"]) for row in rows] == [
        ("row", 4),
        ("row", 1),
        ("nz", 4),
        ("nz", 1),
    ]
    for row in rows:
        program = compile(Matmul(64, 512, 256, layout_b=row["layout_b"]), policy="catlass", **row["variant"]["pins"])
        assert row["time_us"] == program.profile().time_us
        assert row["speedup"] == rows[0]["time_us"] / row["time_us"]


def test_a_warm_sweep_searches_with_a_warm_cache():
    problem = Matmul(16, 2048, 2048)
    found, catlass = sweep([problem], policy=["search", "catlass"], cache="warm").rows
    assert found.time_us == compile(problem, policy="search-warm").profile("warm").time_us <= catlass.time_us
    assert found.time_us < compile(problem).profile("warm").time_us


def test_a_problem_is_simulated_once_however_it_is_spelled():
    asked = []

    def counting(problem, chip, pins):
        asked.append(problem)
        return decide(problem, chip, pins)

    layers = [(64, 64, 64), Matmul(64, 64, 64, out_dtype="f16"), Layer("hot", Matmul(64, 64, 64), count=5)]
    result = sweep(layers, ["910B2", "Ascend910B2"], counting)
    assert (len(asked), result.simulated) == (1, 1)
    assert [(row.layer.count, row.policy) for row in result.rows] == [(5, "counting"), (1, "counting"), (1, "counting")]
    assert result.groups[0].total() == pytest.approx(7 * result.rows[0].time_us)


def test_a_variant_is_not_fast_for_failing():
    def timid(problem, chip, pins):
        return replace(decide(problem, chip, pins).schedule, cores=1) if problem.m < 100 else 1 / 0

    result = sweep([(64, 512, 512), (512, 512, 512), "nonsense"], policy=["catlass", timid])
    assert [row.time_us is None for row in result.rows] == [False, True, False, False]
    assert [error[:7] for error in result.errors] == ["line 2:", "line 3:"]
    assert "ZeroDivisionError" in result.errors[0]
    assert "catlass is fastest" in repr(result)
    assert "without 1 layer" in repr(result)


def test_a_type_that_one_chip_lacks_leaves_the_others_compared():
    result = sweep([(64, 256, 512)], ["910B2", "950PR"], "catlass", dtype=["f16", "f4e2m1"])
    assert [row.time_us is None for row in result.rows] == [False, True, False, False]
    assert "950PR_9589 f4e2m1 is fastest" in repr(result)


def test_local_processes_agree_and_take_any_function(in_process):
    parent = os.getpid()

    def elsewhere(problem, chip, pins):
        assert os.getpid() != parent
        return decide(problem, chip, pins)

    assert times(sweep(SHAPES, policy=elsewhere, workers=2)) == times(in_process)


def test_a_dead_worker_costs_only_its_own_row():
    def deadly(problem, chip, pins):
        return os._exit(1) if problem.m == 144 else decide(problem, chip, pins)

    result = sweep(SHAPES, policy=deadly, workers=2)
    assert [row.problem.m for row in result.rows if row.time_us is None] == [144]
    assert "a worker failed" in result.errors[0]


def test_any_executor_serves_and_stays_open(in_process):
    seen = []
    with ThreadPoolExecutor(3) as executor:
        result = sweep(SHAPES, policy="catlass", executor=executor, progress=lambda *counts: seen.append(counts))
        assert executor.submit(int).result() == 0
    assert times(result) == times(in_process)
    assert seen == [(done, 9) for done in range(10)]


def test_a_dask_cluster_agrees(in_process, tmp_path, capsys):
    distributed = pytest.importorskip("distributed")
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": scheduler}
    (tmp_path / "shapes.csv").write_text("m,n,k\n" + "".join(f"{m},{n},{k}\n" for m, n, k in SHAPES))
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, local_directory=tmp_path, **options) as cluster:
        arguments = ["--policy", "catlass", "--json", "--dask", cluster.scheduler_address]
        assert main(["sweep", str(tmp_path / "shapes.csv"), *arguments]) == 0
        assert cluster.scheduler.n_tasks >= len(SHAPES)
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert [row["time_us"] for row in rows] == [row.time_us for row in in_process.rows]


@pytest.mark.parametrize("workers", [1, 2])
def test_an_interrupt_carries_the_finished_rows(in_process, workers):
    def stop_at_three(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(SweepInterrupted) as caught:
        sweep(SHAPES, policy="catlass", workers=workers, progress=stop_at_three)
    partial = caught.value.sweep
    assert set(times(partial)[:3]) < set(times(in_process))
    assert (partial.unfinished, partial.errors, partial.as_dict()["interrupted"]) == (6, [], True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_command_writes_its_files_when_it_is_stopped(table, tmp_path, monkeypatch, capsys, number):
    (earlier := tmp_path / "earlier.csv").write_text("a finished sweep")

    def stopping(problem, *more):
        if problem.m == 16:
            signal.raise_signal(number)
        return decide(problem, *more)

    monkeypatch.setattr("cubeline.compiler.policies.catlass.decide", stopping)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
    status = main(["sweep", str(table), "--policy", "catlass", "-o", str(tmp_path / "out.json"), "-o", str(earlier)])
    signal.signal(signal.SIGINT, previous)
    rows = json.loads((tmp_path / "out.json").read_text())["rows"]
    assert (status, [(row["name"], row["error"]) for row in rows]) == (130, [("rare", None), ("often", "interrupted")])
    assert "1 of 2 rows are unfinished" in capsys.readouterr().out
    assert earlier.read_text() == "a finished sweep"
    assert "rare" in (tmp_path / "earlier.interrupted.csv").read_text()


def test_the_command_ranks_and_reports_bad_rows(table, tmp_path, capsys):
    assert main(["sweep", str(table), "--policy", "catlass", "-o", str(tmp_path / "out.csv")]) == 1
    out, err = capsys.readouterr()
    assert out.index("often") < out.index("rare")
    assert err == "cubeline: line 3: k is 'x', which is not a whole number\n"
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text())))
    assert [(row["line"], bool(row["error"])) for row in rows] == [("4", False), ("2", False), ("3", True)]
    assert float(rows[0]["total_us"]) == pytest.approx(100 * float(rows[0]["time_us"]), rel=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "out.xlsx"], "cannot tell the format"),
        (["-o", "missing/out.csv"], "does not exist"),
        (["-o", "shapes.csv"], "would be overwritten"),
        (["--tp", "2"], "only to a model's config.json"),
        (["--target", "910B2,911"], "unknown target '911'"),
        (["--policy", "best"], "policy is one of"),
        (["--dtype", "f17"], "unknown element type"),
    ],
)
def test_bad_options_are_refused_before_any_work(table, monkeypatch, capsys, options, message):
    monkeypatch.chdir(table.parent)
    assert main(["sweep", table.name, *options]) == 1
    out, err = capsys.readouterr()
    assert (out, message in err) == ("", True)


@pytest.mark.parametrize("options", [{"cache": "hot"}, {"workers": 0}, {"workers": "2"}, {"tokens": 8}])
def test_bad_arguments_are_refused(options):
    with pytest.raises(InputError):
        sweep(SHAPES, **options)


@pytest.mark.parametrize("fields", [("a", (1, 2, 3)), ("a", Matmul(1, 2, 3), -1), (None, Matmul(1, 2, 3))])
def test_a_bad_layer_is_refused(fields):
    with pytest.raises(InputError):
        Layer(*fields)


def test_names_stay_text():
    result = sweep([Layer(name, Matmul(16, 16, 16)) for name in HOSTILE], policy="catlass")
    names = [row["name"] for row in csv.DictReader(io.StringIO(result.to_csv()))]
    assert names == [f"'{name}" for name in HOSTILE[:4]] + HOSTILE[4:]
    assert "a;'=1" in sweep([Layer("a;=1", Matmul(16, 16, 16))], policy="catlass").to_csv()
    assert [row["name"] for row in json.loads(result.to_json())["rows"]] == HOSTILE
    assert "[bold]a" in repr(result)
    assert "\x1b" not in repr(result)

    texts, parser = [], HTMLParser()
    parser.handle_data = lambda text: texts.append((parser.lasttag, text))
    parser.feed(result.to_html())
    assert all(("td", name) in texts for name in HOSTILE)
    assert "<script>" not in result._repr_html_()


def test_importing_the_package_loads_nothing_that_only_a_sweep_needs():
    code = "import sys, cubeline.compiler; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert not {"loky", "distributed", "jinja2", "rich", "cubeline.compiler.sweeps.reading"} & set(modules)
