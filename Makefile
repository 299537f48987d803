PYTHON ?= python3
# The version that the tests are run with; its CPU build is enough.
TORCH ?= torch==2.13.0

.PHONY: test test-floors test-train-floors demo

test: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/pytest -q

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q "$(TORCH)" -e ".[asr,train,serve,pipecat,livekit,dev]"
	touch $@

# The oldest versions that pyproject.toml allows, without PyTorch. Run `make test` first, which
# converts the Whisper model.
FLOOR_TESTS = tests/audio/test_asr.py tests/audio/test_files.py tests/engine/test_ears.py \
	tests/listen/test_command.py tests/model/test_scores.py tests/test_outputs.py \
	$(patsubst %,tests/corpora/test_%.py,formats broken_files public_corpora columns) \
	tests/server/test_http.py tests/server/test_stream.py

test-floors:
	$(PYTHON) -m venv --clear .venv-floors
	.venv-floors/bin/pip install -q uv pytest httpx hypothesis psutil
	.venv-floors/bin/uv pip install -q --python .venv-floors/bin/python \
		--resolution lowest-direct -e ".[asr,serve]"
	.venv-floors/bin/pytest -q $(FLOOR_TESTS)

# The same for the train extra, which needs newer versions of some of those. The floors of pipecat
# and livekit are the versions that `make test` was run with.
test-train-floors:
	$(PYTHON) -m venv --clear .venv-train-floors
	.venv-train-floors/bin/pip install -q "$(TORCH)" uv pytest hypothesis
	.venv-train-floors/bin/uv pip install -q --python .venv-train-floors/bin/python \
		--resolution lowest-direct "$(TORCH)" -e ".[asr,train]"
	.venv-train-floors/bin/pytest -q tests/training/test_train.py tests/training/test_adapt_ears.py \
		tests/timing tests/turns

# The base install alone, in an environment of its own.
demo: .venv-demo/ready
	.venv-demo/bin/kikite listen demo/story.ogg --transcript demo/story.srt \
		--mix build/demo/mix.wav --report build/demo/report.html

.venv-demo/ready: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install -q -e .
	touch $@
