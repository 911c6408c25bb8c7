"""A stand-in for Gazepoint Control, after the manual of the Open Gaze API 2.8. It shares no code with adgaze.

`python gazepoint_stand_in.py EXPORT PORT` plays an export of Gazepoint Analysis and prints its port. Each
line of its input is where the viewer now looks, as shares of the screen. An empty one lets them look freely.
"""

import csv
import itertools
import socket
import statistics
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

GROUPS = {
    "COUNTER": "CNT",
    "TIME": "TIME",
    "TIME_TICK": "TIME_TICK",
    "POG_FIX": "FPOGX FPOGY FPOGS FPOGD FPOGID FPOGV",
    "POG_LEFT": "LPOGX LPOGY LPOGV",
    "POG_RIGHT": "RPOGX RPOGY RPOGV",
    "POG_BEST": "BPOGX BPOGY BPOGV",
    "PUPIL_LEFT": "LPCX LPCY LPD LPS LPV",
    "PUPIL_RIGHT": "RPCX RPCY RPD RPS RPV",
    "EYE_LEFT": "LEYEX LEYEY LEYEZ LPUPILD LPUPILV",
    "EYE_RIGHT": "REYEX REYEY REYEZ RPUPILD RPUPILV",
    "PUPILMM": "LPMM LPMMV RPMM RPMMV",
    "DIAL": "DIAL DIALV",
    "GSR": "GSR GSRV",
    "HR": "HR HRV",
    "HR_PULSE": "HRP",
    "DATA": "",
}
DEFAULT_TARGETS = [(0.5, 0.5), (0.85, 0.15), (0.85, 0.85), (0.15, 0.85), (0.15, 0.15)]
# In screen widths: each eye from the middle of both, and gaze from its target until calibrated.
EYE_APART, UNCALIBRATED = 0.004, 0.08
TICKS_PER_S = 10**7


def element(tag, **fields):
    texts = [
        f'{name}="{value:.5f}"' if type(value) is float else f'{name}="{value}"'
        for name, value in fields.items()
    ]
    return f"<{tag} {' '.join(texts)} />\r\n".encode()


def eyes(x=0.25, y=0.5, left=True, right=True, pupils_mm=(3.5, 3.75)):
    """A record's fields. As in real ones, a lost eye keeps its values, and LPUPILV stays on."""
    fields = {"BPOGX": x, "BPOGY": y, "BPOGV": int(left or right), "FPOGX": 0.9, "FPOGY": 0.9, "FPOGV": 1}
    for side, sign, seen, pupil_mm in zip("LR", (-1, 1), (left, right), pupils_mm, strict=True):
        values = {"POGX": x + sign * EYE_APART, "POGY": y, "PCX": 0.5 + sign * 0.18, "PCY": 0.4, "PD": 13.0}
        values |= {
            "EYEX": sign * 0.032,
            "EYEZ": 0.68,
            "PUPILD": pupil_mm / 1000,
            "PUPILV": 1,
            "PMM": pupil_mm,
        }
        values |= dict.fromkeys(("POGV", "PV", "PMMV"), int(seen))
        fields |= {side + name: value for name, value in values.items()}
    return fields


class Control:
    def __init__(self, port=0):
        self.values = {
            "PRODUCT_ID": {"VALUE": "GP3", "BUS": "USB2", "RATE": 60},
            "SERIAL_ID": {"VALUE": "123456789"},
            "API_ID": {"VALUE": "2.8"},
            "SCREEN_SIZE": {"X": 0, "Y": 0, "WIDTH": 1920, "HEIGHT": 1080},
            "TIME_TICK_FREQUENCY": {"FREQ": TICKS_PER_S},
            "CALIBRATE_SHOW": {"STATE": "0"},
            "CALIBRATE_START": {"STATE": "0"},
            "CALIBRATE_DELAY": {"VALUE": "0.5"},
            "CALIBRATE_TIMEOUT": {"VALUE": "1.25"},
            "CALIBRATE_RESULT_SUMMARY": {"AVE_ERROR": 19.43, "VALID_POINTS": 5},
        }
        # Commands that get a NACK, commands that get no answer, and how far its clock is from the computer's.
        self.refused, self.ignored, self.clock_ahead_s = set(), set(), 0
        self.targets, self.is_calibrated = list(DEFAULT_TARGETS), False
        self.sees = lambda target: True
        # Each client's socket, with the groups of fields that it has switched on.
        self.clients = {}
        self.count, self._zero_s = 0, time.perf_counter()
        self._lock, self._cancelled = threading.RLock(), threading.Event()
        self._server = socket.create_server(("127.0.0.1", port))
        self.port = self._server.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._server.accept()
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.clients[client] = set()
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        with suppress(OSError), client, client.makefile("rb") as lines:
            for line in lines:
                assert line.endswith(b"\r\n")
                command = ElementTree.fromstring(line)
                if (name := command.attrib.pop("ID")) not in self.ignored:
                    with self._lock:
                        fields = self._obey(client, command.tag == "SET", name, command.attrib)
                        client.sendall(element("ACK" if fields else "NACK", ID=name, **fields))
        del self.clients[client]

    def _obey(self, client, sets, name, fields):
        if name in self.refused:
            return {}
        if (group := name.removeprefix("ENABLE_SEND_")) in GROUPS:
            if sets:
                (self.clients[client].add if fields["STATE"] == "1" else self.clients[client].discard)(group)
            return {"STATE": int(group in self.clients[client])}
        if name in ("CALIBRATE_CLEAR", "CALIBRATE_RESET", "CALIBRATE_ADDPOINT"):
            if sets and name == "CALIBRATE_ADDPOINT":
                self.targets.append((float(fields["X"]), float(fields["Y"])))
            elif sets:
                self.targets = list(DEFAULT_TARGETS) if name == "CALIBRATE_RESET" else []
            return {"PTS": len(self.targets)}
        if sets and name in self.values:
            self.values[name] |= fields
        if sets and name == "CALIBRATE_START":
            self._cancelled.set()
            if fields["STATE"] == "1":
                self._cancelled = threading.Event()
                threading.Thread(target=self._calibrate, args=(self._cancelled,), daemon=True).start()
        return self.values.get(name, {})

    def _calibrate(self, cancelled):
        """It keeps its own pace, whatever is on the screen."""
        target_s = sum(float(self.values[f"CALIBRATE_{name}"]["VALUE"]) for name in ("DELAY", "TIMEOUT"))
        result, used = {}, 0
        for number, (x, y) in enumerate(self.targets, 1):
            self.send(element("CAL", ID="CALIB_START_PT", PT=number, CALX=x, CALY=y))
            if cancelled.wait(target_s):
                return
            used += (seen := self.sees((x, y)))
            self.send(element("CAL", ID="CALIB_RESULT_PT", PT=number, CALX=x, CALY=y))
            values = {
                "CALX": x,
                "CALY": y,
                "LX": x,
                "LY": y,
                "LV": int(seen),
                "RX": x,
                "RY": y,
                "RV": int(seen),
            }
            result |= {f"{name}{number}": value for name, value in values.items()}
        # Users have seen the real one finish a target more than it had.
        self.send(element("CAL", ID="CALIB_RESULT_PT", PT=len(self.targets) + 1, CALX=0.0, CALY=0.0))
        self.is_calibrated, self._zero_s = used >= 4, time.perf_counter()
        self.send(element("CAL", ID="CALIB_RESULT", **result))

    def send(self, data):
        with self._lock:
            for client in list(self.clients):
                with suppress(OSError):
                    client.sendall(data)

    def record(self, captured_s, fields):
        """Send what the camera saw at this reading of the performance counter."""
        self.count += 1
        tick = round((captured_s + self.clock_ahead_s) * TICKS_PER_S)
        fields = fields | {"CNT": self.count, "TIME": captured_s - self._zero_s, "TIME_TICK": tick}
        with self._lock:
            for client, groups in list(self.clients.items()):
                names = [name for group in GROUPS if group in groups for name in GROUPS[group].split()]
                if "DATA" in groups:
                    with suppress(OSError):
                        client.sendall(element("REC", **{name: fields.get(name, 0) for name in names}))

    def hang_up(self):
        for client in list(self.clients):
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._cancelled.set()
        with suppress(OSError):  # on Linux, closing alone does not end a wait for the next client
            self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()
        self.hang_up()


class Viewer:
    """Plays an export at its own uneven pace. At a target, it plays the longest fixation, moved there."""

    def __init__(self, export):
        with Path(export).open(newline="") as file:
            self.rows = list(csv.DictReader(file))
        tick = next(name for name in self.rows[0] if name.startswith("TIMETICK"))
        self.steps_s = [(int(b[tick]) - int(a[tick])) / TICKS_PER_S for a, b in itertools.pairwise(self.rows)]
        fixations = itertools.groupby(
            (row for row in self.rows if row["FPOGV"] == "1"), lambda row: row["FPOGID"]
        )
        self.fixation = max((list(rows) for _, rows in fixations), key=len)
        self.centre = [statistics.median(float(row[f"BPOG{axis}"]) for row in self.fixation) for axis in "XY"]
        self.target = None

    def play(self, control, stop):
        captured_s, fixation = time.perf_counter(), itertools.cycle(self.fixation)
        for step_s, row in itertools.cycle(zip(self.steps_s, self.rows[1:], strict=True)):
            captured_s += step_s
            if stop.wait(max(captured_s + 0.01 - time.perf_counter(), 0)):
                return
            dx = dy = 0
            if target := self.target:
                row, dx, dy = next(fixation), target[0] - self.centre[0], target[1] - self.centre[1]
                dx += 0 if control.is_calibrated else UNCALIBRATED
            # The export has no point for each eye.
            left, right = (row["BPOGV"] == row[f"{side}PV"] == "1" for side in "LR")
            pupils_mm = float(row["LPMM"]), float(row["RPMM"])
            fields = eyes(float(row["BPOGX"]) + dx, float(row["BPOGY"]) + dy, left, right, pupils_mm)
            control.record(
                captured_s, fields | {name: row[name] for name in ("LPCX", "LPCY", "RPCX", "RPCY")}
            )

    def sees(self, target):
        return bool(self.target) and max(abs(a - b) for a, b in zip(self.target, target, strict=True)) < 0.01


def main(export, port):
    viewer, control = Viewer(export), Control(int(port))
    control.sees = viewer.sees
    control.values["SCREEN_SIZE"] |= {"WIDTH": 1280, "HEIGHT": 720}
    threading.Thread(target=viewer.play, args=(control, threading.Event()), daemon=True).start()
    print(control.port, flush=True)
    for line in sys.stdin:
        viewer.target = tuple(map(float, line.split()))


if __name__ == "__main__":
    main(*sys.argv[1:])
