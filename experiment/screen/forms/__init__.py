"""The screens on which a question is answered by mouse, touch or keyboard: one form for each way."""
