"""The base of every model of what callers send."""

from pydantic import BaseModel, ConfigDict


class Strict(BaseModel):
    """Validated as JSON: booleans and fractions are not integers, and unknown names are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)
