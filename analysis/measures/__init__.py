"""The one long table of what was measured, by person, block, stimulus, viewing, region and measure."""
