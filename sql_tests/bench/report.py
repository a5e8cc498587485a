"""Writes results as Markdown rows, as a chart, and into docs/performance.md."""
import re

import matplotlib.pyplot as plt
from support import ROOT

QUERY_HEADER = ("| Query | File | Ours | DuckDB | Native | Floor | Ratio | Target | On 3.40 |\n"
                "| --- | --- | ---: | ---: | ---: | ---: | ---: | --- | ---: |")
SHAPE_HEADER = "| Case | Result |\n| --- | --- |"


def query_row(result):
    def ms(name):
        seconds = result.seconds.get(name)
        return "" if seconds is None else f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f}"
    verdict = "" if result.meets_target else ", **missed**"
    return (f"| `{result.query}` | {result.codec} | {ms('ours')} | {ms('DuckDB')} | {ms('native')} "
            f"| {ms('floor')} | {result.ratio:.2f} | {result.target} × {result.peer}{verdict} "
            f"| {ms('old')} |")


def draw_chart(results, path):
    shown = [result for result in results if result.codec == "zstd"][::-1]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "chart"})
    figure, axes = plt.subplots(figsize=(8, 9), layout="constrained")
    names = [result.query for result in shown]
    for engine, label, marker in [("ours", "sqlite-parquet", "o"), ("DuckDB", "DuckDB", "D"),
                                  ("native", "ordinary SQLite table", "s")]:
        axes.plot([result.seconds[engine] * 1000 for result in shown], names, marker, label=label)
    axes.set(xscale="log", xlabel="milliseconds, on 6 million rows (zstd); left is faster")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def update_docs(sections):
    """Replaces what lies between each pair of marks in the page."""
    page = ROOT / "docs/performance.md"
    text = page.read_text()
    for name, body in sections.items():
        text = re.sub(rf"(?s)(<!-- {name} -->\n).*?(<!-- end -->)",
                      lambda match: f"{match[1]}{body}\n{match[2]}", text)
    page.write_text(text)
