-- These rows last for one import, which a crash ends too, so they are worth neither logging nor compressing.
ALTER TABLE "import_batches" SET UNLOGGED,
  ALTER "sold_ids" SET STORAGE EXTERNAL, ALTER "draft_ids" SET STORAGE EXTERNAL,
  ALTER "counter_ids" SET STORAGE EXTERNAL, ALTER "units" SET STORAGE EXTERNAL;
ALTER TABLE "import_counts" SET UNLOGGED,
  ALTER "counter_ids" SET STORAGE EXTERNAL, ALTER "capacities" SET STORAGE EXTERNAL;
