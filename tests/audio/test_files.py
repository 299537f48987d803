import av
import numpy as np
import pytest

from kikite import KikiteError
from kikite.audio import files

CODECS = {"wav": "pcm_s24le", "flac": "flac", "mp3": "mp3", "ogg": "libopus", "m4a": "aac"}


def write_tones(path, codec, layout="stereo", channels=2):
    """Three seconds: 300 Hz on the first channel, 600 Hz on the second and so on."""
    time = np.arange(48000 * 3)[:, None] / 48000
    samples = np.sin(2 * np.pi * 300 * np.arange(1, channels + 1) * time).astype(np.float32) / 2
    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), format="flt", layout=layout)
    frame.rate = 48000
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate=48000, layout=layout)
        container.mux(stream.encode(frame) + stream.encode(None))
    return path


def amplitudes(samples):
    return np.abs(np.fft.rfft(samples[16000:32000]))[[300, 600]] / 8000


@pytest.mark.parametrize("suffix", CODECS)
def test_each_format_gives_a_channel_or_the_mix(tmp_path, suffix):
    path = write_tones(tmp_path / f"録音.{suffix}", CODECS[suffix])
    info = files.describe(path)
    assert (info.sample_rate, info.channels) == (48000, 2)
    assert info.duration_s == pytest.approx(3, abs=0.1)
    assert max(len(block) for block in files.read_blocks(path)) == 16000
    assert len(files.read(path)) == pytest.approx(48000, abs=600)
    assert amplitudes(files.read(path)) == pytest.approx([0.25, 0.25], abs=0.03)
    assert amplitudes(files.read(path, channel=1)) == pytest.approx([0, 0.5], abs=0.03)
    with pytest.raises(KikiteError, match="channel"):
        files.read(path, channel=2)


def test_joined_mp3_files_are_read_to_the_end(tmp_path):
    path = write_tones(tmp_path / "joined.mp3", "mp3")
    path.write_bytes(path.read_bytes() * 2)
    assert len(files.read(path)) / 16000 == pytest.approx(6, abs=0.15)


def test_tags_in_shift_jis_are_no_obstacle(tmp_path):
    path = write_tones(tmp_path / "tagged.wav", "pcm_s16le")
    clean = files.read(path)
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "録音".encode("cp932"), 1))
    assert np.array_equal(files.read(path), clean)


def test_eight_channels(tmp_path):
    path = write_tones(tmp_path / "array.wav", "pcm_s16le", "7.1", 8)
    assert amplitudes(files.read(path, channel=1)) == pytest.approx([0, 0.5], abs=0.01)


def test_a_written_wav_reads_back_clipped(tmp_path, speech):
    files.write_wav(tmp_path / "out.wav", [speech[:1000], speech[1000:] * 4])
    expected = np.concatenate((speech[:1000], speech[1000:] * 4)).clip(-1, 1)
    assert np.abs(files.read(tmp_path / "out.wav") - expected).max() < 1e-4


def test_unreadable_files_are_named(tmp_path, recording):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.mp3").write_text("これは音声ではありません。" * 20, encoding="utf-8")
    files.write_wav(tmp_path / "header.wav", np.zeros(0, np.float32))
    (tmp_path / "speech.ogg").write_bytes(recording.read_bytes())
    (tmp_path / "playlist.wav").write_text("ffconcat version 1.0\nfile speech.ogg\n")
    for name in ("missing.wav", "empty.wav", "text.mp3", "header.wav", "playlist.wav", ""):
        with pytest.raises(KikiteError, match=f"{tmp_path.name}.?{name}"):
            files.read(tmp_path / name)
    with pytest.raises(KikiteError, match="Cannot write"):
        files.write_wav(tmp_path / "no" / "out.wav", np.zeros(1, np.float32))
