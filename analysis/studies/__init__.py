"""One module for each kind of study, and one for blocks. Each has these functions:

- `measure(person, study) -> dict[str, DataFrame]`: one person's rows, from the trials that
  `person.trials(measure)` allows. It runs in parallel and is cached; `participant` is added to each table.
- `summarise(tables, study) -> Summary`: everyone's rows by table name, with the common `answers`,
  `fixations`, `trials`, `quality` and `exclusions`. A table that nobody has rows for is empty.
  Only what it puts in `Summary.tables` is written out, beside the common tables.
- `stimulus_image(study, stimulus, time_s=0) -> Image`: a picture of what a scene's layer showed.
"""
