"""What the checks of files are asked to hold them to."""

from pathlib import Path

from pydantic import BaseModel, Field


class AudioCheck(BaseModel):
    path: Path
    min_silence_seconds: float = Field(default=2, ge=0.1, le=60)
    expected_loudness_lufs: float | None = Field(default=None, ge=-70, le=0, description="Held to within 1 LU.")


class ExportCheck(AudioCheck):
    expected_duration_seconds: float | None = Field(default=None, gt=0)
    duration_tolerance_seconds: float = Field(default=1, ge=0, le=60)
    expected_width: int | None = Field(default=None, ge=1, le=16384)
    expected_height: int | None = Field(default=None, ge=1, le=16384)
    expected_fps: float | None = Field(default=None, gt=0, le=240)
    fps_tolerance: float = Field(default=0.1, ge=0, le=10)
    require_audio: bool = False
    expected_audio_sample_rate: int | None = Field(default=None, ge=8000, le=384000)
    expected_audio_channels: int | None = Field(default=None, ge=1, le=8)
    min_frozen_seconds: float = Field(default=2, ge=0.5, le=3600)
    black_as_error: bool = False
