# Each target makes its own virtual environment, and needs only Python 3.10 or later and a C compiler.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
SOURCES = pyproject.toml setup.py $(shell find gensim_classvec -name '*.pyx' -o -name '*.px[di]' -o -name '*.[ch]')
export TF_CPP_MIN_LOG_LEVEL ?= 3
# Modules are compiled when first imported, not on installing. Unless that is kept, each process compiles TensorFlow anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo lint test quick test-windows minimum sanitize emulate docs dist benchmarks

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

.PRECIOUS: $(VENV)/has-%
$(VENV)/has-%: $(SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[$*]"
	touch $@

# Its metadata forbids NumPy 2, with which it runs all the same.
$(VENV)/node2vec: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps node2vec==0.5.0
	touch $@

# With oneDNN on, TensorFlow announces it whatever its log level.
demo: $(VENV)/has-all
	TF_ENABLE_ONEDNN_OPTS=0 $(BIN)/python examples/$(if $(DATA),hurricane_sandy.py "$(DATA)",demo.py)

lint: $(VENV)/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --quiet .
	$(BIN)/mypy

# Two processes, so one thread each. A file's tests stay together, and share its fitted models.
ONE_THREAD = OMP_NUM_THREADS=1 TF_NUM_INTRAOP_THREADS=1 TF_NUM_INTEROP_THREADS=1
PYTEST = $(ONE_THREAD) $(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder
test: lint $(VENV)/node2vec
	$(PYTEST) --durations 10

quick: lint
	$(PYTEST) -m "not slow"

# The models, the CNN, the classifier, the readers and the command, built for Windows and run under Wine. It needs
# Python 3.11 or later, micromamba, and Debian's wine, wine64, clang and gcc-mingw-w64-x86-64-win32.
WINDOWS_TESTS ?= tests/classes tests/classify tests/command tests/fast tests/tables tests/text tests/train/engine \
	tests/train/kernel tests/train/model tests/train/models tests/test_released.py
# The library that cuts text for sentence encoders does not load under Wine 8.
NO_ENCODERS = --ignore tests/text/test_encoder.py -k "not classifier-encoder and not onnxruntime"
test-windows: $(VENV)/has-test
	$(ONE_THREAD) $(BIN)/python tests/windows/run.py -q -n 2 --dist loadfile $(NO_ENCODERS) $(WINDOWS_TESTS)

# The tests again, with each dependency at the lowest version that pyproject.toml allows.
minimum:
	$(PYTHON) -m venv .venv-minimum
	.venv-minimum/bin/python -m pip install --quiet packaging tomli
	.venv-minimum/bin/python tests/minimum_versions.py > .venv-minimum/constraints.txt
	.venv-minimum/bin/python -m pip install --quiet --no-compile -c .venv-minimum/constraints.txt --editable ".[test]"
	OMP_NUM_THREADS=1 .venv-minimum/bin/pytest -q -n 2 --dist loadfile

# The kernel's tests on a copy of the package built with AddressSanitizer and UBSan. It needs gcc.
SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all
sanitize: $(VENV)/has-test
	rm -rf build/sanitize
	CFLAGS="$(SANITIZE) -fno-wrapv" LDFLAGS="$(SANITIZE)" $(BIN)/python setup.py -q build -j2 -b build/sanitize --build-lib build/sanitize
	cp -r tests build/sanitize
	cd build/sanitize && LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0 $(abspath $(BIN))/python -m pytest -q -c /dev/null --rootdir . --capture=sys \
		-p no:cacheprovider -o pythonpath=tests tests/train/kernel/test_kernel.py tests/train/kernel/test_reference.py \
		tests/classify/test_features.py

# NEON, and x86 processors without AVX-512 or AVX2. It needs qemu-user and the other architecture's gcc.
emulate: $(VENV)/has-test
	CLASSVEC_EMULATE=1 $(BIN)/pytest -q tests/train/kernel/test_emulated.py

docs: $(VENV)/has-test
	$(BIN)/mkdocs build --strict

dist: $(VENV)/has-test
	$(BIN)/python -m build

benchmarks: $(VENV)/has-benchmarks
	@echo "Run, for instance: $(BIN)/python benchmarks/speed.py --data FOLDER"
