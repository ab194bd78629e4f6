"""The step on processors that this machine is not, cross-compiled and run by qemu-user. See `make emulate`."""

import itertools
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from reference import add

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not os.environ.get("CLASSVEC_EMULATE"), reason="needs qemu-user: run `make emulate`"),
]
HERE = Path(__file__).parent
KERNEL = HERE.parents[2] / "gensim_classvec" / "_train" / "kernel"


@pytest.fixture(scope="module")
def emulate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drivers")
    for machine in ("aarch64", "x86_64"):
        subprocess.run(
            [
                f"{machine}-linux-gnu-gcc",
                "-O3",
                "-static",
                f"-I{KERNEL}",
                HERE / "step_driver.c",
                *KERNEL.glob("*.c"),
                "-lm",
                "-o",
                folder / machine,
            ],
            check=True,
        )
    return lambda machine, cpu, form, data: subprocess.run(
        [f"qemu-{machine}", "-cpu", cpu, folder / machine, form], input=data, capture_output=True
    )


def blocks():
    """Each block as the driver reads it, and the table and loss that NumPy gets. Rows repeat."""
    rng = np.random.default_rng(0)
    kinds = (0, 0), (1, 0), (0, 1)  # whether the rows are pooled, and whether the step is damped
    for size, m, n, (pooled, damped) in itertools.product([1, 7, 50, 100, 301], [1, 2, 7, 16], [1, 6, 23], kinds):
        table, t = rng.normal(size=(16, size)) * 0.8 / size**0.25, pooled or m
        x, o, label = rng.integers(8, size=m), rng.integers(8, 16, size=n), rng.integers(2, size=n)
        w, pool, lock = rng.uniform(0.5, 1, (t, n)), rng.uniform(0.5, 1, (t, m)) / m, rng.choice([0, 0.5, 1], m)
        share = np.ones((1, m)) if pooled else np.eye(m)
        wide = np.pad(w, ((0, 0), (0, -(n + 7) % 16 + 7))).ravel()
        floats = np.concatenate([table.ravel(), x, o, wide, pool[0, : m * pooled], lock, label], dtype=np.float32)
        hidden = pool @ table[x] if pooled else table[x]
        scores = hidden @ table[o].T
        g = 0.1 * w * (label - 1 / (1 + np.exp(-scores))) * (np.abs(scores) < 6)
        masses = (np.abs(g).sum(axis=1), np.abs(g).sum(axis=0)) if damped else (None, None)
        add([(table[row], own) for row, own in zip(x, lock, strict=True)], share.T @ g @ table[o], masses[0])
        add([(table[row], 1) for row in o], g.T @ hidden, masses[1])
        loss = (w * np.logaddexp(0, scores * (1 - 2 * label))).sum()
        yield np.array([size, m, n, pooled, damped], np.int32).tobytes() + floats.tobytes(), np.append(table, loss)


@pytest.mark.parametrize(
    "target",
    [
        ("aarch64", "cortex-a72", "neon"),
        ("aarch64", "cortex-a72", "portable"),
        ("x86_64", "Haswell", "avx2"),
        ("x86_64", "qemu64", "portable"),
    ],
    ids=str,
)
def test_the_step_agrees_with_numpy(emulate, target):
    inputs, expected = zip(*blocks(), strict=True)
    result = emulate(*target, b"".join(inputs))
    assert result.returncode == 0, result.stderr
    np.testing.assert_allclose(np.frombuffer(result.stdout, np.float32), np.concatenate(expected), atol=2e-5, rtol=1e-5)


@pytest.mark.parametrize("target", [("x86_64", "Haswell", "avx512"), ("x86_64", "qemu64", "avx2")], ids=str)
def test_a_form_that_the_processor_lacks_is_not_offered(emulate, target):
    assert emulate(*target, next(blocks())[0]).returncode == 3
