"""The parts that all pages share."""

from browser import SMALL_WINDOWS, needs_browser, started_browser
from face_impressions.report.pages.rendering import write_page

SCROLLBAR_PIXELS = 15
WIDE_TABLES = """
{% extends "base.html.j2" %}{% block content %}
{% from "parts.html.j2" import folded_table, interval %}
{% call folded_table("The report's widest table, with the longest numbers") %}
<tr><th>Trait<th>r<th>R²<th>MAE<th>RMSE<th>p<th>Baseline R²<th>Ceiling<th>In their interval
  <th>Published R²
{% for trait, p in [("middle-eastern", 0), ("a_lab_s_own_trait_with_a_very_long_name", 5.1e-104)] %}
<tr><td>perceived {{ trait }}<td>{{ interval(-0.1, -0.2, 0) }}<td>{{ interval(-0.1, -0.2, -0.1) }}
  <td>11.98<td>15.05<td class="p">{{ p|p }}<td>−0.002<td>0.987<td>100%<td>0.918
{% endfor %}
{% endcall %}
{% call folded_table("An analysis's table, with sentences for labels") %}
<tr><th>Check<th>Set<th>Measure<th>Found<th>Null<th>Target<th>Result
<tr><td>the pose vector does not tell people apart<td>a lab's own photos
  <td>AUC of telling people apart across views, with one expression<td>{{ interval(0.5, 0.4, 0.6) }}
  <td>0.50<td>interval below 0.01<td><b>passes</b>
{% endcall %}
<pre>{{ "0123456789abcdef" * 20 }}</pre>
{% endblock %}
"""


def test_a_page_opens_with_findings_and_folds_its_table_and_users_text_stays_text(tmp_path):
    (template := tmp_path / "page.html.j2").write_text(
        '{% extends "base.html.j2" %}{% block content %}'
        '{% from "parts.html.j2" import findings, folded_table, in_words with context %}'
        "{% call findings() %}<li>{{ traits|listed }}: {{ in_words(0.5, -0.1, 0.7) }} for "
        '{{ 1|counted("trait") }}, {{ 0.333|percent }}</li>{% endcall %}'
        '{% call folded_table("Every trait", "scores") %}<tr><td>1</tr>{% endcall %}{% endblock %}'
    )
    context = {"traits": ["a", "<b>", "c"], "downloads": {"scores": "data:,"}}
    write_page(template, context, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "<li>a, &lt;b&gt; and c: 0.50 (95% CI −0.10 to 0.70) for 1 trait, 33%</li>" in page
    assert page.index("Main findings") < page.index("<details>") < page.index("scores.csv")


@needs_browser
def test_no_column_is_cut_off_in_a_small_window_and_no_number_is_broken(tmp_path):
    (template := tmp_path / "page.html.j2").write_text(WIDE_TABLES, "utf-8")
    write_page(template, {}, tmp_path / "page.html")
    lines = "(r => (r.selectNodeContents(e), r.getClientRects().length))(new Range())"
    with started_browser(tmp_path) as browser:
        for width, height in SMALL_WINDOWS:
            browser.open(tmp_path / "page.html", (width - SCROLLBAR_PIXELS, height))
            browser.each("details", "e.open = true")
            assert browser.each("html, .table, pre", "e.scrollWidth - e.clientWidth") == [0] * 4
            assert browser.each(".p", lines) == [1, 1]
