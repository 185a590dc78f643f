"""Truecase, punctuate or tag a folder of Parquet, JSONL or text files on Ray. Give flags, or a JSON recipe."""

from hf_truecase.integrations.ray_cluster import ClusterArguments, convert_on_ray
from hf_truecase.integrations.shards import ShardedJob
from hf_truecase.scripting import run_script

if __name__ == "__main__":
    run_script(convert_on_ray, ShardedJob, ClusterArguments, description=__doc__)
