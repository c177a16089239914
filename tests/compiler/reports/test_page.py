"""The page, in headless Chromium."""

import html
import shutil
import subprocess
import sys
from itertools import combinations

import pytest
from cubeline.compiler import InputError, Layer, Matmul, Page, compile, sweep
from cubeline.compiler.cli import main

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
VIEWS = "[...document.querySelectorAll('.timeline .plot')].map(plot => plot.layout.xaxis.range)"


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, and fails the test if it raises an error, shows a dialog or asks the network for anything."""
    tab, trouble = browser.new_page(viewport={"width": 1400, "height": 1200}, offline=True), []
    tab.on("pageerror", trouble.append)
    tab.on("dialog", trouble.append)
    tab.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    tab.on("request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or trouble.append(request))

    def visit(text, ready="[data-state=drawn]"):
        (tmp_path / "page.html").write_text(text, "utf-8")
        tab.goto((tmp_path / "page.html").as_uri())
        tab.frames[-1].wait_for_selector(ready)
        return tab

    yield visit
    tab.close()
    assert trouble == []


def wait_until(tab, condition):
    """As a function, since Playwright polls a bare expression with `eval`, which the page forbids."""
    tab.wait_for_function(f"() => {condition}")


def place_of(tab, cycle, row):
    """Of that time, in that row of the first timeline."""
    start, stop = tab.evaluate(VIEWS)[0]
    box = tab.locator(".timeline .nsewdrag").first.bounding_box()
    return box["x"] + box["width"] * (cycle - start) / (stop - start), box["y"] + 23 * (row + 0.5)


def click(tab, place, tooltip):
    tab.mouse.move(*place, steps=3)
    tab.wait_for_selector(f".hovertext:has-text('{tooltip}')")
    tab.wait_for_timeout(400)  # Plotly takes any two clicks within 300 ms as a double click.
    tab.mouse.click(*place)


def test_two_large_schedules_zoom_together_and_draw_only_what_is_in_view(visit, tmp_path, capsys):
    command = ["profile", "4096x4096x4096", "--policy", "catlass", "--cores", "12", "--compare", "catlass"]
    assert main([*command, "--no-advice", "--html", str(tmp_path / "out.html")]) == 0
    tab = visit((tmp_path / "out.html").read_text("utf-8"))
    assert tab.locator(".verdict .tag").all_inner_texts()[:2] == ["pinned", "catlass"]
    assert tab.locator(".tag.good").inner_text() in capsys.readouterr().out
    assert tab.locator(".roofline .main-svg").count() > 0
    assert tab.locator(".blocks .hm image").count() == 2
    assert tab.locator(".timeline .point").count() < 1000

    [(_, whole), _] = tab.evaluate(VIEWS)
    tab.mouse.move(*place_of(tab, 0.2 * whole, 0))
    tab.mouse.down()
    tab.mouse.move(*place_of(tab, 0.23 * whole, 0), steps=3)
    tab.mouse.up()
    wait_until(tab, f"{VIEWS}[1][0] > 0")
    first, second = tab.evaluate(VIEWS)
    assert first == second == pytest.approx([0.2 * whole, 0.23 * whole], rel=0.01)
    assert 200 < tab.locator(".timeline .point").count() < 3000
    tab.get_by_text("Whole kernel").first.click()
    assert tab.evaluate(VIEWS) == [[0, whole]] * 2


def test_a_core_leads_to_its_pipes_and_an_instruction_to_its_line(visit, padded):
    tab, [kernel] = visit(padded.page().html), padded.kernels
    box = tab.locator(".timeline .nsewdrag").last.bounding_box()
    click(tab, (box["x"] + box["width"] / 2, box["y"] + box["height"] * 7.5 / 24), "cube 7 M")
    tab.wait_for_selector(".ytick:has-text('vector 15 MTE3')")

    mmad = next(x for x in kernel.instructions() if x.op.name == "cube.mmad" and x.core.number == 7)
    click(tab, place_of(tab, mmad.start + 100, 2), "cube.mmad")
    tab.get_by_text(f"Go to line {kernel.listing[mmad.op].number}").click()
    assert f"{kernel.kinds['cube.mmad'].cycles:,.0f}" in tab.locator(".chosen").inner_text()

    for view, has_flags, has_arithmetic in (("work", False, False), ("ran", True, False), ("all", True, True)):
        tab.select_option(".ir select", view)
        text = tab.locator(".code").inner_text()
        assert ("sync.wait" in text, "arith.muli" in text) == (has_flags, has_arithmetic)


def test_a_stall_leads_to_the_instruction_that_it_waited_for_on_another_core(visit, padded):
    tab, [kernel] = visit(padded.page().html), padded.kernels
    load, blocker = next(
        (x, blocker) for x, blocker in zip(kernel.instructions(), kernel.blockers(), strict=True) if blocker
    )
    assert (str(load.core), load.pipe, blocker.core.kind) == ("cube 0", "MTE2", "vector")
    line = kernel.listing[blocker.op].number
    click(tab, place_of(tab, load.start / 2, 0), f"on {blocker.core} {blocker.pipe}, line {line}")
    tab.wait_for_selector(f".ytick:has-text('{blocker.core} {blocker.pipe}')")
    [outline] = tab.evaluate("document.querySelector('.timeline .plot').layout.shapes")
    assert 0 < load.start - outline["x1"] < 3 * padded.chip.timing.cross_core_latency  # The signal makes two hops.
    tab.get_by_text(f"Go to line {line}").click()
    assert blocker.op.name in tab.inner_text(".chosen")

    tab.locator(".stalls button").first.click()
    assert kernel.longest_stalls[0].blocker.op.name in tab.inner_text(".chosen")


def test_the_map_opens_on_the_result_and_plots_follow_the_theme(visit):
    pins = {"l1": (128, 256, 256), "split_k": 4, "cores": 4}
    tab = visit(compile(Matmul(128, 256, 4096), policy="catlass", **pins).profile().page().html)
    assert tab.locator(".buffer-name option").all_inner_texts()[1].endswith("(workspace), by cube cores")
    plot = tab.locator(".blocks .nsewdrag")
    plot.hover(position={"x": 50, "y": 5})
    tooltip = tab.wait_for_selector(".blocks .hovertext").text_content()
    assert all(words in tooltip for words in ("vector 0", "rows 0 to 15", "block of rows 0 to 127"))
    assert "8 cores write 128×256" in tab.inner_text(".blocks .hint")

    tab.emulate_media(color_scheme="dark")
    wait_until(tab, "[...document.querySelectorAll('.plot')].every(x => x.layout.paper_bgcolor === '#191e27')")


def test_nothing_hides_anything_else_and_busy_has_one_meaning(visit):
    report = compile(Matmul(16, 1000, 8200), policy="catlass", pad=("nz", "nz", "none"), split_k=2).profile()
    tab, [kernel] = visit(report.page().html), report.kernels
    assert kernel.buffers["ub"] < sum(x.size for x in kernel.launch.allocations if x.memory == "ub")
    for selector in (".buffer", ".roofline .textpoint"):
        boxes = [each.bounding_box() for each in tab.locator(selector).all()]
        assert len(boxes) > 1
        assert not any(overlap(*pair) for pair in combinations(boxes, 2))

    tab.select_option(".timeline .pipe", "cube FIX")
    shares = tab.evaluate("document.querySelector('.timeline .plot').data.at(-1).z[0]")
    [fix] = [use for use in kernel.pipes if (str(use.core), use.pipe) == ("cube 0", "FIX")]
    assert sum(shares) / len(shares) == pytest.approx(fix.busy / kernel.profile.cycles, rel=0.01)


def overlap(one, other):
    sides = ("x", "width"), ("y", "height")
    return all(min(x[at] + x[size] for x in (one, other)) - max(one[at], other[at]) > 2 for at, size in sides)


def test_each_kernel_has_a_tab_even_if_the_other_program_is_shorter(visit, two_layers, padded):
    tab = visit(Page({"two": two_layers, "one": padded}).html)
    tab.get_by_role("button", name="2. 64×32×256").click()
    shown = tab.wait_for_selector("section:nth-of-type(2)[data-state=drawn]").inner_text()
    assert f"{two_layers.kernels[1].time_us:.2f} µs" in shown
    assert "no such kernel" in shown


def test_names_stay_text(visit, copy_text, hostile):
    noted = copy_text.replace("dst_stride(%c64)\n", f'dst_stride(%c64) {{note = "<b>bold</b>{hostile}"}}\n', 1)
    report = compile(noted).profile()
    tab = visit(Page({hostile: report, "other": report}).html)
    assert tab.inner_text("h1") == tab.inner_text(".tag") == hostile
    assert hostile in tab.inner_text(".code")
    click(tab, place_of(tab, next(report.instructions()).start + 5, 0), "dma.copy")
    assert f"<b>bold</b>{hostile}" in tab.wait_for_selector(".citation code").text_content()
    assert tab.locator("img").count() == 0


def test_a_notebook_shows_the_page_in_a_frame(visit):
    tab = visit(compile(Matmul(0, 16, 16), policy="catlass").profile().page()._repr_html_())
    assert "no Mmad" in tab.frames[-1].inner_text(".roofline")


def test_a_sweeps_table_is_filtered_and_keeps_names_and_times_in_view(visit):
    layers = [Layer(name, Matmul(16, 64, k)) for name, k in (("up", 64), ("down", 128))]
    tab = visit(sweep(layers, ["910B2", "910B4"], "catlass", workers=1).to_html(), ready="table")
    tab.set_viewport_size({"width": 420, "height": 800})
    tab.get_by_role("searchbox").fill("910b4 64x128")
    table = tab.locator(".scroll").last
    assert table.locator("td.name:visible").all_inner_texts() == ["down"]
    for scrolled in (0, 150, 2000):
        table.evaluate(f"table => table.scrollLeft = {scrolled}")
        boxes = [table.locator(f"td.{name}:visible").bounding_box() for name in ("name", "time")]
        assert all(0 <= box["x"] <= 420 - box["width"] for box in boxes)


def test_a_program_with_no_kernel_has_every_view(tmp_path):
    report = compile("func.func @main(%x: tensor<4xf16>) -> tensor<4xf16> { return %x : tensor<4xf16> }").profile()
    report.save_trace(tmp_path / "trace.json")
    assert str(report).startswith("0 kernels")
    assert "<h1>0 kernels</h1>" in html.unescape(report.page().html)


def test_a_page_takes_one_or_two_reports(padded):
    for reports in ({}, dict.fromkeys("abc", padded), [padded], {"a": 1}):
        with pytest.raises(InputError, match="one or two"):
            Page(reports)


def test_a_plain_profile_does_not_import_slow_libraries_that_it_does_not_need():
    code = "import sys; from cubeline.compiler.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, "profile", "16x16x16", "--policy", "catlass", "--json"]
    modules = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert "numpy" in modules
    assert not modules & {"jinja2", "plotly", "ml_dtypes", "scipy"}
