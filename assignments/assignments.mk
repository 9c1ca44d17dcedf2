# The Makefile includes this. book/instructors.md explains the targets.

.PHONY: assignments student-versions grade check-assignments

# Recipes read these from the environment, so spaces and quotes are safe.
export SEED ASSIGNMENT SUBMISSIONS

# The book links the student versions for download.
book: student-versions

student-versions: $(ENV)
	$(BIN)/python -m assignments students

assignments: $(ENV)
	$(BIN)/python -m assignments build --seed="$$SEED"

grade: $(ENV)
	@$(BIN)/python -m assignments grade --seed="$$SEED" $(OPTIONS) \
	  -- "$$ASSIGNMENT" "$$SUBMISSIONS"

check-assignments: $(ENV)
	$(BIN)/python -m pytest tests/assignments/check_grading.py
