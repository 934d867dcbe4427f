import numpy as np
import pytest
from thinc.api import fix_random_seed


@pytest.fixture(autouse=True)
def seeded():
    fix_random_seed(0)


@pytest.fixture
def check_gradients():
    """Compare a model's gradients with central differences, along a random direction in each parameter and in `X`."""

    def check(model, inputs, X=None):
        params = [(node, name) for node in model.walk() for name in node.param_names]
        for node, name in params:
            node.set_param(name, np.random.normal(0, 0.3, node.get_param(name).shape).astype("float32"))

        def run():
            np.random.seed(1)  # the same dropout each time
            return model.begin_update(inputs)

        Y, backprop = run()
        random = np.random.default_rng(0)
        weights = random.normal(size=Y.shape).astype("float32")
        dX = backprop(weights.copy())
        arrays = [(node.get_param(name), node.get_grad(name)) for node, name in params]
        for array, gradient in arrays + ([] if X is None else [(X, dX)]):
            direction = random.normal(size=array.shape).astype("float32")
            original, losses = array.copy(), []
            for step in (2e-4, -2e-4):
                array[...] = original + step * direction
                losses.append((run()[0].astype(float) * weights).sum())
            array[...] = original
            assert abs(gradient).sum() > 0
            assert (losses[0] - losses[1]) / 4e-4 == pytest.approx((gradient * direction).sum(), rel=0.02, abs=0.02)

    return check
