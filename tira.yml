# The submission's settings. TIRA itself ignores this file; `make submit`, the upload
# workflow and the container test read it.
task_id: generative-ai-authorship-verification-panclef-2024
dataset_id: pan24-generative-authorship-smoke-20240411_0-training
# TIRA wraps this in `sh -c "..."`, so it needs an absolute path and no double quotes.
command: /usr/local/bin/predictor predict $inputDataset $outputDir

# Chosen with `make submit YEAR=2026`.
other_years:
  2025:
    task_id: generative-ai-authorship-verification-panclef-2025
    dataset_id: pan25-generative-ai-detection-smoke-test-20250428-training
  2026:
    task_id: generative-ai-authorship-verification-panclef-2026
    dataset_id: pan26-generative-ai-detection-smoke-test-20260330-training
