"""Tests that the simulator runs PTX rightly. The answers follow NVIDIA's PTX ISA 9.1 manual."""
