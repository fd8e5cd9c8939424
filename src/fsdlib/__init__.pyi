from .bounds.spectral_rate import spectral_rate as spectral_rate
from .decomposition.split import best_split as best_split
from .decomposition.split import decompose as decompose
from .decomposition.split import estimation_dimension as estimation_dimension
from .errors import ConvergenceError as ConvergenceError
from .errors import InfeasibleError as InfeasibleError
from .errors import InputError as InputError
from .estimators.spectral import spectral_path as spectral_path
from .filters import PCR as PCR
from .filters import Filter as Filter
from .filters import GradientDescent as GradientDescent
from .filters import GradientFlow as GradientFlow
from .filters import HeavyBall as HeavyBall
from .filters import Nesterov as Nesterov
from .filters import NuMethod as NuMethod
from .filters import Ridge as Ridge
from .pipeline.layout import SNAKEFILE as SNAKEFILE
from .pipeline.results import open_results as open_results
from .problems.base import Draw as Draw
from .problems.base import Problem as Problem
from .problems.linear import LinearProblem as LinearProblem
from .problems.spectra import Spectrum as Spectrum

__version__: str
