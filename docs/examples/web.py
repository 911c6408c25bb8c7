"""Do two models order the ad experiences alike? Run: python web.py STUDY [--simulated]"""

import sys

from adgaze.analysis import analyze, load_study, rank_items

study = load_study(sys.argv[1], simulated="--simulated" in sys.argv)
rankings = analyze(study).tables["web_rankings"]
for model in ("bradley-terry", "plackett-luce"):
    print(model, rank_items(rankings, model=model).table.round(2), sep="\n")
