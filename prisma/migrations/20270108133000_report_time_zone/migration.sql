-- AlterTable
ALTER TABLE "summaries" ADD COLUMN "created_on" DATE;

-- A shop's daily totals are in its time zone, so a change of zone has its sessions summarised again. The lock is the
-- one that writers of summaries hold: each of them either commits before this reads, or sees the new zone.
CREATE FUNCTION mark_shop_summaries_stale() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF coalesce(OLD.document::json ->> 'time_zone', 'UTC') <> coalesce(NEW.document::json ->> 'time_zone', 'UTC') THEN
    PERFORM pg_advisory_xact_lock(hashtextextended('summaries', 0));
    INSERT INTO stale_summaries (session_id) SELECT id FROM summaries WHERE shop_id = NEW.id ORDER BY id DESC;
  END IF;
  RETURN NULL;
END
$$;

CREATE TRIGGER summaries_follow_time_zone AFTER UPDATE OF "document" ON "shops"
  FOR EACH ROW EXECUTE FUNCTION mark_shop_summaries_stale();
