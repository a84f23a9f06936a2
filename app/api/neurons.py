"""Stateless routes for the neuron labs."""

from functools import partial

from fastapi import APIRouter

from glassnet.core.labs.neurons.boolean import TruthTable, TruthTableAnalysis, analyze_truth_table
from glassnet.core.labs.neurons.mcculloch_pitts import McCullochPitts, NeuronAnalysis, analyze_neuron
from glassnet.core.labs.neurons.universal_approximation import TowerConstruction, build_tower_construction
from glassnet.core.runs.network_spec import NetworkSpec

from .large_bodies import LargeBodyRoute
from .runs import WorkerCallerDependency

router = APIRouter(prefix="/api", tags=["neurons"], route_class=LargeBodyRoute)


@router.post("/mcculloch-pitts")
async def analyze_mcculloch_pitts_unit(
    unit: McCullochPitts, run_in_worker: WorkerCallerDependency
) -> NeuronAnalysis:
    """Get a McCulloch-Pitts unit's truth table and separating plane, and every function that its other
    settings compute.
    """
    return await run_in_worker(partial(analyze_neuron, unit))


@router.post("/boolean")
async def analyze_boolean_function(
    truth_table: TruthTable, run_in_worker: WorkerCallerDependency
) -> TruthTableAnalysis:
    """Check whether a truth table is linearly separable.

    Returns perceptron weights or a proof that none exist, and a wide network that computes the table.
    """
    return await run_in_worker(partial(analyze_truth_table, truth_table))


@router.post("/towers")
async def build_tower_network(spec: NetworkSpec, run_in_worker: WorkerCallerDependency) -> TowerConstruction:
    """Set the network's weights in closed form, so that each pair of hidden units forms one tower
    function.
    """
    return await run_in_worker(partial(build_tower_construction, spec))
