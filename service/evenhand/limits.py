"""How much input is taken. Each field is also a setting."""

from typing import TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from evenhand.errors import ProblemError

MEGABYTE = 1024**2
GIGABYTE = 1024**3


class Limits(BaseModel):
    max_upload_bytes: int = Field(default=2 * GIGABYTE, gt=0, description="An upload, as sent and after unpacking.")
    max_json_bytes: int = Field(default=32 * MEGABYTE, gt=0, description="A JSON request, inline rows included.")
    max_columns: int = Field(default=10_000, gt=0, description="Columns in a batch.")
    max_cell_bytes: int = Field(default=MEGABYTE, gt=0, description="Text in one cell.")
    max_nesting: int = Field(default=32, gt=0, description="Levels of lists and objects in a JSON cell.")
    max_groups: int = Field(default=1_000, gt=0, description="Groups in a protected column or an intersection.")
    max_strata: int = Field(default=1_000_000, gt=0, description="Strata in a context or a joint context.")
    max_sweep_size: int = Field(default=10_000, gt=0, description="Thresholds in a sweep.")
    max_measurements: int = Field(default=10_000, gt=0, description="Measurements in a result.")
    max_result_figures: int = Field(default=5_000_000, gt=0, description="Numbers in a result.")

    def exceeded(self, name: str, what: str, advice: str, status: int = 422, column: str | None = None) -> ProblemError:
        setting = f"EVENHAND_{name.upper()}"
        detail = f"{what}: the limit is {getattr(self, name):,} ({setting}). {advice}"
        return ProblemError("limit_exceeded", detail, status, limit=setting, column=column)


class LimitSettings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="EVENHAND_", env_ignore_empty=True, hide_input_in_errors=True)


S = TypeVar("S", bound=LimitSettings)


def from_environment(kind: type[S]) -> S:
    try:
        return kind()
    except ValidationError as error:
        faults = (f"EVENHAND_{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors())
        raise ProblemError("invalid_setting", " ".join(faults).replace("Value error, ", "")) from None
