"""Recognition tests with distractors, for stills and for the pages of a magazine."""
