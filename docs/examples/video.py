"""Does the second viewing of an ad scatter gaze more? Run: python video.py STUDY [--simulated]"""

import sys

import matplotlib.pyplot as plt

from adgaze.analysis import analyze, load_study

study = load_study(sys.argv[1], simulated="--simulated" in sys.argv)
igdi = analyze(study).tables["igdi"].set_index("video")
viewings = igdi[["igdi_within_1", "igdi_within_2"]].set_axis(["first", "second"], axis=1)
print(viewings.round(2))

viewings.plot.barh(xlabel="iGDI within a viewing", title="Simulated" if study.simulated else "")
plt.savefig("igdi by viewing.png", bbox_inches="tight")
