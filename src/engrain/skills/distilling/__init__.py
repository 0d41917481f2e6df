"""From runs of an agent to drafts of skills, with no model and no store."""
