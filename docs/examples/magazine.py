"""How long is each element looked at, and where? Run: python magazine.py STUDY [--simulated]"""

import sys

from adgaze.analysis import analyze, heat_map, level_means, load_study, stimulus_image

study = load_study(sys.argv[1], simulated="--simulated" in sys.argv)
tables = analyze(study.with_settings(magazine={"bias_adjustment": False})).tables
print(level_means(tables["attention"], "fixation_duration_s", by="region").round(2))

fixations = tables["fixations"]
page = fixations["stimulus"][fixations["region"] == "brand"].mode()[0]
heat_map(stimulus_image(study, page), fixations[fixations["stimulus"] == page]).save("heat map.png")
