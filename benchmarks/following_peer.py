"""Runs OpenCV's CSRT on a video from a box on its first frame, and prints the boxes and the time taken."""

import json
import math
import sys
import time

import cv2

started_s, started_cpu_s = time.perf_counter(), time.process_time()
video, boxes = cv2.VideoCapture(sys.argv[1]), [json.loads(sys.argv[2])]
tracker = cv2.TrackerCSRT.create()
tracker.init(video.read()[1], [round(value) for value in boxes[0]])
while (frame := video.read()[1]) is not None:
    is_seen, box = tracker.update(frame)
    boxes.append(box if is_seen else [math.nan] * 4)
print(json.dumps([boxes, time.perf_counter() - started_s, time.process_time() - started_cpu_s]))
