"""Heart rate variability during the ads, and how it relates to iGDI."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats

from ...comparison import compare, level_means
from ...report.figures import BLUE, GREY, new_figure
from ...report.heart_methods import corrections_sentence, signals_sentence
from ...report.parts import Figure, Note, Part, Section, Summary, Table, interval, p_value
from .divergence import INDEX_NAMES, main_index
from .relations import is_reliable, signed_interval, significance

_TITLE = "Heart rate variability"
_MEANS = ["rmssd_ms", "sdnn_ms", "pnn50", "heart_rate_bpm"]
_TEST_COLUMNS = ["test", "n", "statistic_name", "statistic", "df", "p", "estimate", "low", "high"]
_METHODS = (
    "RMSSD was taken over each viewing from successive trusted beat intervals{change}. Viewings were "
    "averaged within each person and then across people."
)
_CHANGE = (
    ", and expressed as percent change from the resting baseline, both from the whole of it and from "
    "stretches of it as long as the ad"
)
_TWO_SIGNALS = (
    "RMSSD from a pulse wave mostly lies a few ms above an ECG's. Each person's change compares one signal "
    "with itself, and `signal` in hrv.csv says which."
)


def heart_summary(
    hrv: pd.DataFrame, igdi: pd.DataFrame, sessions: pd.DataFrame, labels: Mapping[str, str]
) -> Summary:
    if (sessions["heart_signal"] == "").all():
        return Summary(sections=[Section(_TITLE, [Note("Neither a pulse nor an ECG was recorded.")])])
    if hrv.empty:
        return Summary(sections=[Section(_TITLE, [Note("No viewing has usable heartbeats.")])])
    if hrv["rmssd_ms"].isna().all():
        note = Note(f"No viewing has an RMSSD: {'; '.join(hrv['reason'].unique())}.")
        return Summary({"hrv": hrv}, [Section(_TITLE, [note])])
    ads = hrv.groupby(["video", "participant"])[_MEANS].mean().groupby("video").mean()
    ads.insert(0, "people", hrv.dropna(subset="rmssd_ms").groupby("video")["participant"].nunique())
    for stem in ("change", "matched_change"):
        means = level_means(hrv, f"{stem}_pct", "video").set_index("video")
        ads[[f"{stem}_pct", f"{stem}_low_pct", f"{stem}_high_pct"]] = means[["mean", "low", "high"]].reindex(
            ads.index
        )
    ads["people"] = ads["people"].fillna(0).astype(int)
    index = main_index(igdi)
    ads["igdi"] = igdi.set_index("video")[index] if index else np.nan
    tests = _tests(hrv, ads)
    parts: list[Part] = [
        "RMSSD is how much the time between heartbeats varies from one beat to the next. "
        "One ad holds few beats, so one person's figure is noisy.",
        f"{signals_sentence(sessions)} {corrections_sentence(sessions)}",
        *([_plot(ads, index)] if index and ads["change_pct"].notna().any() else []),
        Table(_caption(ads), _readable(ads.rename(index=labels))),
    ]
    if hrv["signal"].nunique() > 1:
        parts.append(Note(_TWO_SIGNALS))
    findings = []
    if len(tests):
        parts.append(Table("Tests. Ads are the unit, unless people are named.", _readable_tests(tests)))
    for row in tests[tests["statistic_name"] == "r"].to_dict("records"):
        way = "lower" if row["statistic"] < 0 else "higher"
        verdict = (
            f"was {way} during ads on which gaze scattered more"
            if is_reliable(row["p"], row["low"], row["high"])
            else "was not reliably related to iGDI"
        )
        r = signed_interval(row["statistic"], row["low"], row["high"])
        findings.append(
            f"Heart rate variability {verdict}: r = {r} over {row['n']} ads, {significance(row['p'])}."
        )
    for reason, count in hrv["reason"][hrv["reason"] != ""].value_counts().items():
        parts.append(Note(f"{count} of {len(hrv)} viewings have no percent change: {reason}."))
    tables = {"hrv": hrv, "hrv_by_ad": ads.reset_index(), "hrv_tests": tests}
    methods = _METHODS.format(change=_CHANGE if hrv["change_pct"].notna().any() else "")
    return Summary(tables, [Section(_TITLE, parts)], findings, [methods])


def _tests(hrv: pd.DataFrame, ads: pd.DataFrame) -> pd.DataFrame:
    rows = []
    twice = hrv[hrv.groupby(["participant", "video"])["rmssd_ms"].transform("count") == 2]
    for unit, table in (("people", twice), ("ads", twice.assign(participant=twice["video"]))):
        for test in compare(table, "rmssd_ms", "viewing").dropna(subset="p").to_dict("records"):
            name = f"RMSSD (ms), first minus second viewing, paired over {unit}"
            rows.append(
                {"test": name, "n": test["people_a"], "statistic_name": "t", "statistic": test["t"]}
                | {"df": test["df"], "p": test["p"]}
                | {"estimate": test["difference"], "low": test["low"], "high": test["high"]}
            )
    for column, name in (("change_pct", "RMSSD change"), ("igdi", "iGDI")):
        if (values := ads[column].dropna()).nunique() >= 3:
            w, p = stats.shapiro(values)
            test = f"Normality of {name} (Shapiro-Wilk)"
            rows.append({"test": test, "n": len(values), "statistic_name": "W", "statistic": w, "p": p})
    both = ads[["change_pct", "igdi"]].dropna()
    if len(both) >= 4 and both.nunique().min() > 1:
        fit = stats.pearsonr(both["change_pct"], both["igdi"])
        r, p = fit
        low, high = fit.confidence_interval()
        name = "RMSSD change with iGDI (Pearson)"
        rows.append(
            {"test": name, "n": len(both), "statistic_name": "r", "statistic": r}
            | {"df": len(both) - 2, "p": p}
            | {"estimate": r, "low": low, "high": high}
        )
    return pd.DataFrame(rows, columns=pd.Index(_TEST_COLUMNS)).astype({"n": int})


def _caption(ads: pd.DataFrame) -> str:
    caption = "Means over the people with enough beats for an RMSSD, who can be fewer than in the scorecards."
    return f"{caption} Changes have 95% intervals." if ads["change_pct"].notna().any() else caption


def _readable(ads: pd.DataFrame) -> pd.DataFrame:
    headings = ["People", "RMSSD (ms)", "SDNN (ms)", "pNN50 (%)", "Heart rate (bpm)"]
    table = ads[["people", *_MEANS]].set_axis(headings, axis=1)
    for stem, heading in (
        ("change", "Change from baseline (%)"),
        ("matched_change", "From equally long rest (%)"),
    ):
        table[heading] = [
            interval(*row, digits=0)
            for row in ads[[f"{stem}{e}_pct" for e in ("", "_low", "_high")]].to_numpy()
        ]
    return table.loc[:, (table != "").any()].rename_axis("Ad").reset_index()


def _readable_tests(tests: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "Test": tests["test"],
        "n": tests["n"],
        "Statistic": tests["statistic_name"] + tests["statistic"].map(" = {:.2f}".format),
        "Estimate (95% interval)": [interval(*row) for row in tests[["estimate", "low", "high"]].to_numpy()],
        "Significance": tests["p"].map(p_value),
    }
    return pd.DataFrame(columns)


def _plot(ads: pd.DataFrame, index: str) -> Figure:
    figure, axes = new_figure()
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.vlines(ads["igdi"], ads["change_low_pct"], ads["change_high_pct"], color=BLUE, alpha=0.5)
    axes.plot(ads["igdi"], ads["change_pct"], "o", color=BLUE)
    axes.set(xlabel=f"iGDI, {INDEX_NAMES[index]}", ylabel="RMSSD, change from baseline (%)")
    return Figure(
        "rmssd_and_igdi", "Each ad's mean change in RMSSD, with its 95% interval, against its iGDI.", figure
    )
