"""Skills as `SKILL.md` files, in the Agent Skills format."""

from engrain.transfer.skill_files.document import SkillFile
from engrain.transfer.skill_files.reading import read_skill_files
from engrain.transfer.skill_files.writing import write_skill_files

__all__ = ["SkillFile", "read_skill_files", "write_skill_files"]
