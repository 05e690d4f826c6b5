-- However an order comes to be rewritten, its summary follows. A sale only inserts, so it never fires this.
CREATE FUNCTION mark_summary_stale() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO stale_summaries (session_id) VALUES (NEW.session_id);
  RETURN NULL;
END
$$;

CREATE TRIGGER summary_follows AFTER UPDATE OF "sale", "history" ON "orders"
  FOR EACH ROW EXECUTE FUNCTION mark_summary_stale();
