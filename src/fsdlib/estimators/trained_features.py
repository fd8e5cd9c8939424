"""The linear problem that a trained network's hidden layer poses. It needs a fit to be built."""

import numpy as np

from fsdlib.components import Count, Index, NonNegative, component
from fsdlib.estimators.network import train_network
from fsdlib.problems.features import ConjugateKernelProblem, points_for
from fsdlib.problems.kernel.base import Target
from fsdlib.problems.single_index import SingleIndexProblem


@component("problem")
def conjugate_kernel(
    d: Count,
    target: Target,
    noise_std: NonNegative = 0.0,
    width: Count = 100,
    steps: Index = 1000,
    trained_on: Count = 500,
    network_seed: Index = 0,
) -> ConjugateKernelProblem:
    """A single-index problem on the features of a network, trained on a sample of its own."""
    problem, rng = SingleIndexProblem(d, target, noise_std), np.random.default_rng(network_seed)
    network = train_network(*problem.sample(trained_on, rng), width, steps, seed=rng)
    return ConjugateKernelProblem(problem, network.features, points_for(width), rng)
