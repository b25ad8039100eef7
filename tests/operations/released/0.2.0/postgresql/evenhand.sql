--
-- PostgreSQL database dump
--

\restrict XLobM3zMiOKxV8dwJ3L7GyXwVPVgPJGYULTpHpQJawQIRM6GEnKxo54778e7GGn

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: dbos; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA dbos;


--
-- Name: enqueue_workflow(text, text, json[], json, text, text, text, text, bigint, bigint, text, integer, text, text, text, bigint, text, text, text); Type: FUNCTION; Schema: dbos; Owner: -
--

CREATE FUNCTION dbos.enqueue_workflow(workflow_name text, queue_name text, positional_args json[] DEFAULT ARRAY[]::json[], named_args json DEFAULT '{}'::json, class_name text DEFAULT NULL::text, config_name text DEFAULT NULL::text, workflow_id text DEFAULT NULL::text, app_version text DEFAULT NULL::text, timeout_ms bigint DEFAULT NULL::bigint, deadline_epoch_ms bigint DEFAULT NULL::bigint, deduplication_id text DEFAULT NULL::text, priority integer DEFAULT NULL::integer, queue_partition_key text DEFAULT NULL::text, authenticated_user text DEFAULT NULL::text, authenticated_roles text DEFAULT NULL::text, delay_until_epoch_ms bigint DEFAULT NULL::bigint, application_name text DEFAULT NULL::text, object_name text DEFAULT NULL::text, object_id text DEFAULT NULL::text) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    v_workflow_id TEXT;
    v_serialized_inputs TEXT;
    v_owner_xid TEXT;
    v_recovery_attempts INT4 := 0;
    v_priority INT4;
    v_status TEXT;
BEGIN

    -- Validate required parameters
    IF workflow_name IS NULL OR workflow_name = '' THEN
        RAISE EXCEPTION 'Workflow name cannot be null or empty';
    END IF;
    IF queue_name IS NULL OR queue_name = '' THEN
        RAISE EXCEPTION 'Queue name cannot be null or empty';
    END IF;
    IF named_args IS NOT NULL AND jsonb_typeof(named_args::jsonb) != 'object' THEN
        RAISE EXCEPTION 'Named args must be a JSON object';
    END IF;
    IF workflow_id IS NOT NULL AND workflow_id = '' THEN
        RAISE EXCEPTION 'Workflow ID cannot be an empty string if provided.';
    END IF;
    IF delay_until_epoch_ms IS NOT NULL AND delay_until_epoch_ms < 0 THEN
        RAISE EXCEPTION 'delay_until_epoch_ms must be >= 0';
    END IF;
    IF (object_name IS NULL) != (object_id IS NULL) THEN
        RAISE EXCEPTION 'object_name and object_id must be given together';
    END IF;
    IF object_name = '' OR object_id = '' THEN
        RAISE EXCEPTION 'object_name and object_id cannot be empty strings';
    END IF;
    IF object_name IS NOT NULL AND (class_name IS NOT NULL OR config_name IS NOT NULL) THEN
        RAISE EXCEPTION 'object_name and object_id cannot be combined with class_name or config_name';
    END IF;

    v_workflow_id := COALESCE(workflow_id, gen_random_uuid()::TEXT);
    v_owner_xid := gen_random_uuid()::TEXT;
    v_priority := COALESCE(priority, 0);
    v_serialized_inputs := json_build_object(
        'positionalArgs', positional_args,
        'namedArgs', named_args
    )::TEXT;
    v_status := CASE WHEN delay_until_epoch_ms IS NULL THEN 'ENQUEUED' ELSE 'DELAYED' END;

    INSERT INTO "dbos".workflow_status (
        workflow_uuid, status,
        name, class_name, config_name,
        queue_name, deduplication_id, priority, queue_partition_key,
        application_version,
        recovery_attempts,
        workflow_timeout_ms, workflow_deadline_epoch_ms,
        parent_workflow_id, owner_xid, serialization,
        authenticated_user, authenticated_roles,
        delay_until_epoch_ms, application_name,
        object_name, object_id
    ) VALUES (
        v_workflow_id, v_status,
        workflow_name, class_name, config_name,
        queue_name, deduplication_id, v_priority, queue_partition_key,
        app_version,
        v_recovery_attempts,
        timeout_ms, deadline_epoch_ms,
        NULL, v_owner_xid, 'portable_json',
        authenticated_user, authenticated_roles,
        delay_until_epoch_ms, application_name,
        object_name, object_id
    )
    ON CONFLICT (workflow_uuid)
    DO UPDATE SET
        updated_at = EXCLUDED.updated_at;

    INSERT INTO "dbos".workflow_input (
        workflow_uuid, inputs
    ) VALUES (
        v_workflow_id, v_serialized_inputs
    )
    ON CONFLICT (workflow_uuid) DO NOTHING;

    RETURN v_workflow_id;

EXCEPTION
    WHEN unique_violation THEN
        RAISE EXCEPTION 'DBOS queue duplicated'
            USING DETAIL = format('Workflow %s with queue %s and deduplication ID %s already exists', v_workflow_id, queue_name, deduplication_id),
                ERRCODE = 'unique_violation';
END;
$$;


--
-- Name: notifications_function(); Type: FUNCTION; Schema: dbos; Owner: -
--

CREATE FUNCTION dbos.notifications_function() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    payload text := NEW.destination_uuid || '::' || NEW.topic;
BEGIN
    PERFORM pg_notify('dbos_notifications_channel', payload);
    RETURN NEW;
END;
$$;


--
-- Name: send_message(text, json, text, text); Type: FUNCTION; Schema: dbos; Owner: -
--

CREATE FUNCTION dbos.send_message(destination_id text, message json, topic text DEFAULT NULL::text, message_id text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    v_topic TEXT := COALESCE(topic, '__null__topic__');
    v_message_id TEXT := COALESCE(message_id, gen_random_uuid()::TEXT);
BEGIN
    INSERT INTO "dbos".notifications (
        destination_uuid, topic, message, message_uuid, serialization
    ) VALUES (
        destination_id, v_topic, message, v_message_id, 'portable_json'
    )
    ON CONFLICT (message_uuid) DO NOTHING;
    UPDATE "dbos".workflow_status
    -- Status is tested in SET, not WHERE, so the planner cannot scan idx_workflow_status_suspended.
    SET delay_until_epoch_ms = CASE WHEN status = 'SUSPENDED' THEN 0 ELSE delay_until_epoch_ms END
    WHERE workflow_uuid = destination_id
        AND suspend_key = v_topic;
EXCEPTION
    WHEN foreign_key_violation THEN
        RAISE EXCEPTION 'DBOS non-existent workflow'
            USING DETAIL = format('Destination workflow %s does not exist', destination_id),
                ERRCODE = 'foreign_key_violation';
END;
$$;


--
-- Name: evenhand_append_only(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.evenhand_append_only() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE EXCEPTION 'the log is append-only'; END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: application_versions; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.application_versions (
    version_id text NOT NULL,
    version_name text NOT NULL,
    version_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    application_name text
);


--
-- Name: dbos_migrations; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.dbos_migrations (
    version bigint NOT NULL
);


--
-- Name: durable_object_state; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.durable_object_state (
    application_name text NOT NULL,
    object_name text NOT NULL,
    object_id text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL
);


--
-- Name: event_dispatch_kv; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.event_dispatch_kv (
    service_name text NOT NULL,
    workflow_fn_name text NOT NULL,
    key text NOT NULL,
    value text,
    update_seq numeric(38,0),
    update_time numeric(38,15)
);


--
-- Name: external_objects; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.external_objects (
    object_key text NOT NULL,
    store_id text NOT NULL,
    workflow_uuid text NOT NULL,
    created_at bigint NOT NULL
);


--
-- Name: notifications; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.notifications (
    message_uuid text DEFAULT gen_random_uuid() NOT NULL,
    destination_uuid text NOT NULL,
    topic text,
    message text NOT NULL,
    created_at_epoch_ms bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    serialization text,
    consumed boolean DEFAULT false NOT NULL,
    consumed_by_function_id integer
);


--
-- Name: operation_outputs; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.operation_outputs (
    workflow_uuid text NOT NULL,
    function_id integer NOT NULL,
    function_name text DEFAULT ''::text NOT NULL,
    output text,
    error text,
    child_workflow_id text,
    started_at_epoch_ms bigint,
    completed_at_epoch_ms bigint,
    serialization text,
    application_name text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL
);


--
-- Name: queues; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.queues (
    queue_id text DEFAULT (gen_random_uuid())::text NOT NULL,
    name text NOT NULL,
    concurrency integer,
    worker_concurrency integer,
    rate_limit_max integer,
    rate_limit_period_sec double precision,
    priority_enabled boolean DEFAULT false NOT NULL,
    partition_queue boolean DEFAULT false NOT NULL,
    polling_interval_sec double precision DEFAULT 1.0 NOT NULL,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    application_name text,
    partition_concurrency integer,
    partition_worker_concurrency integer,
    partition_rate_limit_max integer,
    partition_rate_limit_period_sec double precision
);


--
-- Name: streams; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.streams (
    workflow_uuid text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    "offset" integer NOT NULL,
    function_id integer DEFAULT 0 NOT NULL,
    serialization text
);


--
-- Name: workflow_events; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.workflow_events (
    workflow_uuid text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text
);


--
-- Name: workflow_events_history; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.workflow_events_history (
    workflow_uuid text NOT NULL,
    function_id integer NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text
);


--
-- Name: workflow_input; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.workflow_input (
    workflow_uuid text NOT NULL,
    inputs text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL
);


--
-- Name: workflow_output; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.workflow_output (
    workflow_uuid text NOT NULL,
    output text,
    error text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL
);


--
-- Name: workflow_schedules; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.workflow_schedules (
    schedule_id text NOT NULL,
    schedule_name text NOT NULL,
    workflow_name text NOT NULL,
    workflow_class_name text,
    schedule text NOT NULL,
    status text DEFAULT 'ACTIVE'::text NOT NULL,
    context text NOT NULL,
    last_fired_at text,
    automatic_backfill boolean DEFAULT false NOT NULL,
    cron_timezone text,
    queue_name text,
    application_name text,
    object_name text,
    object_id text,
    queue_partition_key text
);


--
-- Name: workflow_status; Type: TABLE; Schema: dbos; Owner: -
--

CREATE TABLE dbos.workflow_status (
    workflow_uuid text NOT NULL,
    status text,
    name text,
    authenticated_user text,
    assumed_role text,
    authenticated_roles text,
    request text,
    output text,
    error text,
    executor_id text,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL,
    application_version text,
    application_id text,
    class_name character varying(255) DEFAULT NULL::character varying,
    config_name character varying(255) DEFAULT NULL::character varying,
    recovery_attempts bigint DEFAULT 0,
    queue_name text,
    workflow_timeout_ms bigint,
    workflow_deadline_epoch_ms bigint,
    inputs text,
    started_at_epoch_ms bigint,
    deduplication_id text,
    priority integer DEFAULT 0 NOT NULL,
    queue_partition_key text,
    forked_from text,
    owner_xid text,
    parent_workflow_id text,
    serialization text,
    delay_until_epoch_ms bigint,
    was_forked_from boolean DEFAULT false NOT NULL,
    rate_limited boolean DEFAULT false NOT NULL,
    completed_at bigint,
    attributes jsonb,
    schedule_name text,
    debounce_deadline_epoch_ms bigint,
    is_debounced boolean DEFAULT false NOT NULL,
    application_name text,
    creator_xid text,
    suspend_key text,
    archive_pending boolean,
    result_waiter_ids text[],
    object_name text,
    object_id text
);


--
-- Name: alembic_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);


--
-- Name: audit_durations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.audit_durations (
    project text NOT NULL,
    status text NOT NULL,
    bucket bigint NOT NULL,
    audits bigint NOT NULL,
    seconds double precision NOT NULL
);


--
-- Name: audits; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.audits (
    id text NOT NULL,
    project text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    status text NOT NULL,
    verdict text,
    summary json NOT NULL,
    error json,
    progress double precision NOT NULL,
    attempts bigint NOT NULL,
    model text,
    model_version text,
    stream text,
    spec_id text NOT NULL,
    spec_name text,
    spec_version bigint,
    "window" json,
    erased_rows bigint NOT NULL,
    erased_labels bigint NOT NULL,
    monitor_id text,
    tick timestamp with time zone,
    ticks_a_year double precision,
    backfill_id text,
    provenance json NOT NULL,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    unmet_halves bigint DEFAULT '0'::bigint NOT NULL,
    input_ids bytea,
    input_count bigint,
    input_rows bigint,
    inputs_sha256 text,
    first_input text,
    last_input text
);


--
-- Name: batch_times; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.batch_times (
    batch_id text NOT NULL,
    column_key text NOT NULL,
    has_offset boolean NOT NULL,
    project text NOT NULL,
    model text,
    earliest bigint NOT NULL,
    latest bigint NOT NULL,
    span bigint GENERATED ALWAYS AS ((latest - earliest)) STORED NOT NULL
);


--
-- Name: batches; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.batches (
    id text NOT NULL,
    project text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    kind text NOT NULL,
    model text,
    model_version text,
    stream text NOT NULL,
    in_windows boolean NOT NULL,
    dated_by text NOT NULL,
    rows bigint NOT NULL,
    bytes bigint NOT NULL,
    columns json NOT NULL,
    layout json NOT NULL,
    options json NOT NULL,
    sha256 text NOT NULL,
    stored_sha256 text NOT NULL,
    storage_key text NOT NULL,
    storage_version bigint NOT NULL,
    erased_at timestamp with time zone,
    "table" text,
    sealed boolean DEFAULT false NOT NULL,
    source_sha256 text
);


--
-- Name: deliveries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deliveries (
    id text NOT NULL,
    project text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    webhook_id text NOT NULL,
    event text NOT NULL,
    payload json NOT NULL,
    status text NOT NULL,
    attempts json NOT NULL,
    next_attempt_at timestamp with time zone
);


--
-- Name: halves; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.halves (
    key text NOT NULL,
    project text NOT NULL,
    model text NOT NULL,
    stream text NOT NULL,
    kind text NOT NULL,
    met boolean NOT NULL,
    body text,
    arrived timestamp with time zone NOT NULL
);


--
-- Name: heartbeats; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.heartbeats (
    worker_id text NOT NULL,
    beats bigint
);


--
-- Name: idempotency_keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.idempotency_keys (
    project text NOT NULL,
    route_and_key_sha256 text NOT NULL,
    request_sha256 text NOT NULL,
    resource_id text NOT NULL,
    created_at timestamp with time zone NOT NULL
);


--
-- Name: keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.keys (
    id text NOT NULL,
    project text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    name text,
    scope text NOT NULL,
    projects json NOT NULL,
    secret_sha256 text NOT NULL,
    expires_at timestamp with time zone,
    revoked_at timestamp with time zone
);


--
-- Name: latest_audits; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.latest_audits (
    audit_id text NOT NULL,
    project text NOT NULL,
    model text NOT NULL,
    period_start timestamp with time zone NOT NULL,
    period_end timestamp with time zone NOT NULL,
    version_since text NOT NULL
);


--
-- Name: log_entries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.log_entries (
    id text NOT NULL,
    project text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    resource text NOT NULL,
    request_id text
);


--
-- Name: monitor_points; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.monitor_points (
    monitor_id text NOT NULL,
    tick timestamp with time zone NOT NULL,
    project text NOT NULL,
    audit_id text NOT NULL,
    counted_at timestamp with time zone,
    reading json,
    state text,
    raised json
);


--
-- Name: monitors; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.monitors (
    id text NOT NULL,
    project text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    name text,
    spec_id text NOT NULL,
    model text NOT NULL,
    stream text NOT NULL,
    schedule text NOT NULL,
    time_zone text NOT NULL,
    "window" text NOT NULL,
    delay text NOT NULL,
    paused boolean NOT NULL,
    next_tick timestamp with time zone,
    state text NOT NULL,
    state_tick timestamp with time zone,
    last_audit_id text,
    tables json DEFAULT '[]'::json NOT NULL,
    state_since timestamp with time zone,
    state_audit_id text
);


--
-- Name: pending_blobs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.pending_blobs (
    storage_key text NOT NULL,
    project text NOT NULL,
    due_at timestamp with time zone NOT NULL
);


--
-- Name: posts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.posts (
    id bigint NOT NULL,
    project text NOT NULL,
    model text NOT NULL,
    stream text NOT NULL,
    destination text NOT NULL,
    body text NOT NULL,
    "table" text,
    arrived bigint NOT NULL,
    rows bigint NOT NULL,
    bytes bigint NOT NULL
);


--
-- Name: posts_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.posts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: posts_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.posts_id_seq OWNED BY public.posts.id;


--
-- Name: results; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.results (
    audit_id text NOT NULL,
    project text NOT NULL,
    headlines json NOT NULL,
    body text NOT NULL
);


--
-- Name: reviews; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.reviews (
    id text NOT NULL,
    project text NOT NULL,
    audit_id text NOT NULL,
    decision text NOT NULL,
    reviewer text NOT NULL,
    note text NOT NULL,
    submitted_by text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone
);


--
-- Name: signing_keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.signing_keys (
    keyid text NOT NULL,
    pem text NOT NULL,
    first_used_at timestamp with time zone NOT NULL
);


--
-- Name: specs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.specs (
    id text NOT NULL,
    project text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    name text,
    version bigint,
    sha256 text NOT NULL,
    unnamed_sha256 text,
    body json NOT NULL
);


--
-- Name: verifications; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.verifications (
    id text NOT NULL,
    project text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    audit_id text NOT NULL,
    status text NOT NULL,
    attempts bigint NOT NULL,
    outcome json NOT NULL,
    finished_at timestamp with time zone
);


--
-- Name: webhooks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.webhooks (
    id text NOT NULL,
    project text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    url text NOT NULL,
    events json NOT NULL,
    secret text NOT NULL,
    paused boolean NOT NULL,
    format text DEFAULT 'standard'::text NOT NULL,
    headers json DEFAULT '{}'::json NOT NULL,
    models json DEFAULT '[]'::json NOT NULL
);


--
-- Name: posts id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.posts ALTER COLUMN id SET DEFAULT nextval('public.posts_id_seq'::regclass);


--
-- Data for Name: application_versions; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.application_versions (version_id, version_name, version_timestamp, created_at, application_name) FROM stdin;
de3b50f5-fcfb-474a-82f2-7e649126ba5b	1	1798703788037	1798703788037	evenhand
\.


--
-- Data for Name: dbos_migrations; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.dbos_migrations (version) FROM stdin;
142
\.


--
-- Data for Name: durable_object_state; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.durable_object_state (application_name, object_name, object_id, key, value, serialization, updated_at) FROM stdin;
\.


--
-- Data for Name: event_dispatch_kv; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.event_dispatch_kv (service_name, workflow_fn_name, key, value, update_seq, update_time) FROM stdin;
\.


--
-- Data for Name: external_objects; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.external_objects (object_key, store_id, workflow_uuid, created_at) FROM stdin;
\.


--
-- Data for Name: notifications; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.notifications (message_uuid, destination_uuid, topic, message, created_at_epoch_ms, serialization, consumed, consumed_by_function_id) FROM stdin;
\.


--
-- Data for Name: operation_outputs; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.operation_outputs (workflow_uuid, function_id, function_name, output, error, child_workflow_id, started_at_epoch_ms, completed_at_epoch_ms, serialization, application_name, retention_timestamp) FROM stdin;
aud_0663e95c60b1cf618ea772fc9b	1	audit	"done"	\N	\N	1798703788690	1798703788860	portable_json	evenhand	1798703788865
ver_0663e95c64dd37294bbc02b33e	1	verify	"done"	\N	\N	1798703788940	1798703789162	portable_json	evenhand	1798703789165
\.


--
-- Data for Name: queues; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.queues (queue_id, name, concurrency, worker_concurrency, rate_limit_max, rate_limit_period_sec, priority_enabled, partition_queue, polling_interval_sec, created_at, updated_at, application_name, partition_concurrency, partition_worker_concurrency, partition_rate_limit_max, partition_rate_limit_period_sec) FROM stdin;
49d209ec-641f-49ee-a6f6-9099289e1341	small	\N	4	\N	\N	t	t	0.2	1798703787999	1798703787989	evenhand	\N	4	\N	\N
f824c33b-d6a5-42b1-9924-ab89362a9342	large	\N	1	\N	\N	t	t	0.25	1798703788009	1798703788008	evenhand	\N	1	\N	\N
3170e3da-90e5-4075-b324-52f7e07e8087	webhooks	\N	8	\N	\N	t	t	0.5	1798703788016	1798703788015	evenhand	\N	4	\N	\N
\.


--
-- Data for Name: streams; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.streams (workflow_uuid, key, value, "offset", function_id, serialization) FROM stdin;
\.


--
-- Data for Name: workflow_events; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.workflow_events (workflow_uuid, key, value, serialization) FROM stdin;
\.


--
-- Data for Name: workflow_events_history; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.workflow_events_history (workflow_uuid, function_id, key, value, serialization) FROM stdin;
\.


--
-- Data for Name: workflow_input; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.workflow_input (workflow_uuid, inputs, retention_timestamp) FROM stdin;
aud_0663e95c60b1cf618ea772fc9b	{"namedArgs":{},"positionalArgs":["audit","aud_0663e95c60b1cf618ea772fc9b"]}	1798703788653
ver_0663e95c64dd37294bbc02b33e	{"namedArgs":{},"positionalArgs":["verify","ver_0663e95c64dd37294bbc02b33e"]}	1798703788917
aud_0663e95cc836cb43634f8767aa	{"namedArgs":{},"positionalArgs":["audit","aud_0663e95cc836cb43634f8767aa"]}	1798703795429
\.


--
-- Data for Name: workflow_output; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.workflow_output (workflow_uuid, output, error, retention_timestamp) FROM stdin;
aud_0663e95c60b1cf618ea772fc9b	"done"	\N	1798703788874
ver_0663e95c64dd37294bbc02b33e	"done"	\N	1798703789169
\.


--
-- Data for Name: workflow_schedules; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.workflow_schedules (schedule_id, schedule_name, workflow_name, workflow_class_name, schedule, status, context, last_fired_at, automatic_backfill, cron_timezone, queue_name, application_name, object_name, object_id, queue_partition_key) FROM stdin;
\.


--
-- Data for Name: workflow_status; Type: TABLE DATA; Schema: dbos; Owner: -
--

COPY dbos.workflow_status (workflow_uuid, status, name, authenticated_user, assumed_role, authenticated_roles, request, output, error, executor_id, created_at, updated_at, application_version, application_id, class_name, config_name, recovery_attempts, queue_name, workflow_timeout_ms, workflow_deadline_epoch_ms, inputs, started_at_epoch_ms, deduplication_id, priority, queue_partition_key, forked_from, owner_xid, parent_workflow_id, serialization, delay_until_epoch_ms, was_forked_from, rate_limited, completed_at, attributes, schedule_name, debounce_deadline_epoch_ms, is_debounced, application_name, creator_xid, suspend_key, archive_pending, result_waiter_ids, object_name, object_id) FROM stdin;
aud_0663e95c60b1cf618ea772fc9b	SUCCESS	job	\N	\N	\N	\N	\N	\N	proc_0663e95c3f556831759cf2a7c7	1798703788650	1798703788874	1	\N	\N	\N	1	small	\N	\N	\N	1798703788673	\N	0	lending	\N	\N	\N	portable_json	\N	f	f	1798703788874	null	\N	\N	f	evenhand	72d52698-0f8e-40c1-b7bb-ab16aac07dc8	\N	\N	\N	\N	\N
ver_0663e95c64dd37294bbc02b33e	SUCCESS	job	\N	\N	\N	\N	\N	\N	proc_0663e95c3f556831759cf2a7c7	1798703788915	1798703789169	1	\N	\N	\N	1	small	\N	\N	\N	1798703788930	\N	0	lending	\N	\N	\N	portable_json	\N	f	f	1798703789169	null	\N	\N	f	evenhand	7970c76a-993b-44da-84dd-7d95e25bdce6	\N	\N	\N	\N	\N
aud_0663e95cc836cb43634f8767aa	ENQUEUED	job	\N	\N	\N	\N	\N	\N	\N	1798703795427	1798703795427	1	\N	\N	\N	0	small	\N	\N	\N	\N	\N	0	lending	\N	\N	\N	portable_json	\N	f	f	\N	null	\N	\N	f	evenhand	0084e35c-46bf-4c37-b5a0-8bd49b069dc7	\N	\N	\N	\N	\N
\.


--
-- Data for Name: alembic_version; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.alembic_version (version_num) FROM stdin;
0006
\.


--
-- Data for Name: audit_durations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.audit_durations (project, status, bucket, audits, seconds) FROM stdin;
lending	succeeded	1	1	0.125423
\.


--
-- Data for Name: audits; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.audits (id, project, created_at, status, verdict, summary, error, progress, attempts, model, model_version, stream, spec_id, spec_name, spec_version, "window", erased_rows, erased_labels, monitor_id, tick, ticks_a_year, backfill_id, provenance, started_at, finished_at, unmet_halves, input_ids, input_count, input_rows, inputs_sha256, first_input, last_input) FROM stdin;
aud_0663e95c60b1cf618ea772fc9b	lending	2026-12-31 07:56:28.634575+00	succeeded	inconclusive	{"pass": 0, "fail": 0, "inconclusive": 1}	\N	1	1	m	\N	default	spec_0663e95c5ebd8d0394c26a39bf	lending	1	{"model": "m", "stream": "default", "model_version": null, "from": "2025-03-09T00:00:00Z", "to": "2025-03-16T00:00:00Z", "tables": []}	0	0	mon_0663e95c5f59c7bcc2f66f3e57	2025-03-16 00:00:00+00	52	\N	{"spec_sha256": "2c7ed35a6df1341161d1da089c354bfe6617fb133502717853494cdcb876dfa3", "inputs": [{"batch_id": "bat_0663e95c5ca47bd650b5e1a8f8", "sha256": "299482214ef0b3ebd8fce350d8000c611ddf6605fb79092741fbad9aef6531e5", "stored_sha256": "47c90e3fe0fcc3a375268187a517904b05e0106a1bc25e81e0e1afcbfad1b9f7", "rows": 16, "source_sha256": "299482214ef0b3ebd8fce350d8000c611ddf6605fb79092741fbad9aef6531e5"}, {"batch_id": "bat_0663e95c5d52a2c38c90c8efed", "sha256": "7a30db896847269ef655559342aa29a2c720741f55ade36d2879d9cedc96f21d", "stored_sha256": "6604cc4a85e8e19b54c9d3ab6282a214c1e9453c87bdc1feaefac48b827a62b4", "rows": 16, "source_sha256": "7a30db896847269ef655559342aa29a2c720741f55ade36d2879d9cedc96f21d"}], "result_sha256": "0a1b02b4f29c63ff29133867af9f321831b2822312c8a90058f3258773216a6c", "stored_result_sha256": "c555d45711b681f65e03d0f90c5fe7b91ae55ebe09ca168e764693105c56ba12", "version": "0.2.0", "libraries": {"numpy": "2.4.6", "scipy": "1.17.1", "pyarrow": "27.0.0", "python": "3.11.7"}, "seed": 0, "submitted_by": "key_0663e95c592685d69a1811104c", "metadata": {}}	2026-12-31 07:56:28.698603+00	2026-12-31 07:56:28.824026+00	0	\\x789c634b7e1913b3a4fa5ac0d6872b7eb00139b1418b0ef74c38f1fe2d00b9f50f08	2	32	6c2f96d9a1b7afd69661fe453a3d835bcc70723849a66abe0a5ce7769477ee9e	bat_0663e95c5ca47bd650b5e1a8f8	bat_0663e95c5d52a2c38c90c8efed
aud_0663e95cc836cb43634f8767aa	lending	2026-12-31 07:56:35.418827+00	queued	\N	{"pass": 0, "fail": 0, "inconclusive": 0}	\N	0	0	left queued	\N	default	spec_0663e95cc804192ff766099643	\N	\N	\N	0	0	\N	\N	\N	\N	{"spec_sha256": "3ef317d521dcf46703eba8e0e4f9b2a59a86c1b01da3946851ca0d2cf93e48e2", "inputs": [{"batch_id": "bat_0663e95cc82603b1c28d92734a", "sha256": "941e4de5ae9dacc3622301c48b76929c27fb1a54d999d5a5020c05bd4b7b3bd8", "stored_sha256": "21b1e4918cb60904a09aabc398f272fabd6bd12414b7aebb5a73cde196e7c2f5", "rows": 4, "source_sha256": "941e4de5ae9dacc3622301c48b76929c27fb1a54d999d5a5020c05bd4b7b3bd8"}], "result_sha256": null, "stored_result_sha256": null, "version": "0.2.0", "libraries": {"numpy": "2.4.6", "scipy": "1.17.1", "pyarrow": "27.0.0", "python": "3.11.7"}, "seed": 0, "submitted_by": "key_0663e95c592685d69a1811104c", "metadata": {}}	\N	\N	0	\\x789c634b7e1973428d79e3a1de49c55e0027f105ef	1	4	c3ff85c431767fea707906eec360b05e48d08b02fa988c30a54bf764675442a2	bat_0663e95cc82603b1c28d92734a	bat_0663e95cc82603b1c28d92734a
\.


--
-- Data for Name: batch_times; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.batch_times (batch_id, column_key, has_offset, project, model, earliest, latest) FROM stdin;
bat_0663e95c5ca47bd650b5e1a8f8	944c27e5b97ab7793e4b6e9ff2938489	f	lending	m	1741824000000000	1741910400000000
\.


--
-- Data for Name: batches; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.batches (id, project, created_at, kind, model, model_version, stream, in_windows, dated_by, rows, bytes, columns, layout, options, sha256, stored_sha256, storage_key, storage_version, erased_at, "table", sealed, source_sha256) FROM stdin;
bat_0663e95c5ca47bd650b5e1a8f8	lending	2026-12-31 07:56:28.369019+00	predictions	m	\N	default	t	944c27e5b9	16	468	[{"name": "id", "type": "integer", "holds": null, "missing": 0, "distinct": 16, "distinct_exact": true, "decimal": null, "date_order": null}, {"name": "day", "type": "time", "holds": null, "missing": 0, "distinct": 2, "distinct_exact": true, "decimal": null, "date_order": "dmy"}, {"name": "sex", "type": "text", "holds": null, "missing": 0, "distinct": 2, "distinct_exact": true, "decimal": null, "date_order": null}, {"name": "age", "type": "integer", "holds": null, "missing": 0, "distinct": 4, "distinct_exact": true, "decimal": null, "date_order": null}, {"name": "risk", "type": "number", "holds": null, "missing": 0, "distinct": 2, "distinct_exact": true, "decimal": ",", "date_order": null}]	{"format": "csv", "compression": null, "encoding": "utf-8", "delimiter": ";", "header_row": 1, "label_rows": 0, "footer_rows": 0, "sheet": null}	{}	299482214ef0b3ebd8fce350d8000c611ddf6605fb79092741fbad9aef6531e5	47c90e3fe0fcc3a375268187a517904b05e0106a1bc25e81e0e1afcbfad1b9f7	lending/2026-12/blob_0663e95c5c7b69f57b1e0c6196.parquet	1	\N	\N	f	\N
bat_0663e95c5d52a2c38c90c8efed	lending	2026-12-31 07:56:28.413602+00	labels	m	\N	default	t		16	132	[{"name": "id", "type": "integer", "holds": null, "missing": 0, "distinct": 16, "distinct_exact": true, "decimal": null, "date_order": null}, {"name": "repaid", "type": "boolean", "holds": null, "missing": 0, "distinct": 2, "distinct_exact": true, "decimal": null, "date_order": null}]	{"format": "csv", "compression": null, "encoding": "utf-8", "delimiter": ",", "header_row": 1, "label_rows": 0, "footer_rows": 0, "sheet": null}	{}	7a30db896847269ef655559342aa29a2c720741f55ade36d2879d9cedc96f21d	6604cc4a85e8e19b54c9d3ab6282a214c1e9453c87bdc1feaefac48b827a62b4	lending/2026-12/blob_0663e95c5d3bc2c256c26c31f8.parquet	1	\N	\N	f	\N
bat_0663e95c5dc69331163907e5fb	lending	2026-12-31 07:56:28.443283+00	predictions	\N	\N	default	t		4	20	[]	{"format": "csv", "compression": null, "encoding": "utf-8", "delimiter": ",", "header_row": 1, "label_rows": 0, "footer_rows": 0, "sheet": null}	{}	451bb3a8c84225c70e83e172abd9fa910c22d52fed78fd4217a4c1790cf2f625	21b1e4918cb60904a09aabc398f272fabd6bd12414b7aebb5a73cde196e7c2f5	lending/2026-12/blob_0663e95c5dae4e991d39ec6912.parquet	1	2026-12-31 07:56:28.45892+00	\N	f	\N
bat_0663e95cc82603b1c28d92734a	lending	2026-12-31 07:56:35.414531+00	predictions	left queued	\N	default	f		4	65	[{"name": "g", "type": "text", "holds": null, "missing": 0, "distinct": 2, "distinct_exact": true, "decimal": null, "date_order": null}, {"name": "h", "type": "boolean", "holds": null, "missing": 0, "distinct": 2, "distinct_exact": true, "decimal": null, "date_order": null}]	{"format": "json", "compression": null, "encoding": "utf-8", "delimiter": null, "header_row": null, "label_rows": 0, "footer_rows": 0, "sheet": null}	{}	941e4de5ae9dacc3622301c48b76929c27fb1a54d999d5a5020c05bd4b7b3bd8	21b1e4918cb60904a09aabc398f272fabd6bd12414b7aebb5a73cde196e7c2f5	lending/2026-12/blob_0663e95cc7dd5aefdad0d977bf.parquet	1	\N	\N	f	\N
\.


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.deliveries (id, project, created_at, webhook_id, event, payload, status, attempts, next_attempt_at) FROM stdin;
\.


--
-- Data for Name: halves; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.halves (key, project, model, stream, kind, met, body, arrived) FROM stdin;
\.


--
-- Data for Name: heartbeats; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.heartbeats (worker_id, beats) FROM stdin;
proc_0663e95c3f556831759cf2a7c7	\N
\.


--
-- Data for Name: idempotency_keys; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.idempotency_keys (project, route_and_key_sha256, request_sha256, resource_id, created_at) FROM stdin;
\.


--
-- Data for Name: keys; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.keys (id, project, created_at, name, scope, projects, secret_sha256, expires_at, revoked_at) FROM stdin;
key_0663e95c592685d69a1811104c	lending	2026-12-31 07:56:28.140165+00	\N	admin	["lending"]	cf9aaefa570cf23a5e61a903e438d78c82a015889f43ff3223305e856337adb0	\N	\N
\.


--
-- Data for Name: latest_audits; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.latest_audits (audit_id, project, model, period_start, period_end, version_since) FROM stdin;
aud_0663e95c60b1cf618ea772fc9b	lending	m	2025-03-09 00:00:00+00	2025-03-16 00:00:00+00	aud_0663e95c60b1cf618ea772fc9b
\.


--
-- Data for Name: log_entries; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.log_entries (id, project, created_at, actor, action, resource, request_id) FROM stdin;
log_0663e95c59276f4fc2c3f91b73	lending	2026-12-31 07:56:28.140399+00	test	create	key_0663e95c592685d69a1811104c	\N
log_0663e95c5ca59a7430069d12e0	lending	2026-12-31 07:56:28.369306+00	key_0663e95c592685d69a1811104c	create	bat_0663e95c5ca47bd650b5e1a8f8	req_0663e95c59fb646c55cee8a038
log_0663e95c5d539f3a45c561b558	lending	2026-12-31 07:56:28.413855+00	key_0663e95c592685d69a1811104c	create	bat_0663e95c5d52a2c38c90c8efed	req_0663e95c5d00f4680be087d376
log_0663e95c5dc77f3738dd5597af	lending	2026-12-31 07:56:28.443519+00	key_0663e95c592685d69a1811104c	create	bat_0663e95c5dc69331163907e5fb	req_0663e95c5d71f41e8cfd7118dc
log_0663e95c5e0418a8f253185b03	lending	2026-12-31 07:56:28.459032+00	key_0663e95c592685d69a1811104c	erase	bat_0663e95c5dc69331163907e5fb	req_0663e95c5de4410df595623a95
log_0663e95c5eca4b760e489d6952	lending	2026-12-31 07:56:28.509771+00	key_0663e95c592685d69a1811104c	create	spec_0663e95c5ebd8d0394c26a39bf	req_0663e95c5e4dc0f0403d63094b
log_0663e95c5f693b13d881db0149	lending	2026-12-31 07:56:28.550459+00	key_0663e95c592685d69a1811104c	create	mon_0663e95c5f59c7bcc2f66f3e57	req_0663e95c5ee5ca577a4140ec70
log_0663e95c60b2eba774a350dda2	lending	2026-12-31 07:56:28.634859+00	key_0663e95c592685d69a1811104c	create	aud_0663e95c60b1cf618ea772fc9b	req_0663e95c5fa34b8338318e334f
log_0663e95c648c1171e0a58c9f63	lending	2026-12-31 07:56:28.887057+00	key_0663e95c592685d69a1811104c	read	aud_0663e95c60b1cf618ea772fc9b	req_0663e95c5fa34b8338318e334f
log_0663e95c64ddbc87819d88a545	lending	2026-12-31 07:56:28.907964+00	key_0663e95c592685d69a1811104c	create	ver_0663e95c64dd37294bbc02b33e	req_0663e95c64a4d94ab3d50960ef
log_0663e95c68e656dcf9eb44f2c3	lending	2026-12-31 07:56:29.17231+00	key_0663e95c592685d69a1811104c	read	ver_0663e95c64dd37294bbc02b33e	req_0663e95c64a4d94ab3d50960ef
log_0663e95c693ee05b3df3e351a6	lending	2026-12-31 07:56:29.194976+00	key_0663e95c592685d69a1811104c	create	hook_0663e95c693d7cff0952c10c02	req_0663e95c68fa6edff2c2d0d423
log_0663e95c69a708539c13a14ecf	lending	2026-12-31 07:56:29.22164+00	key_0663e95c592685d69a1811104c	read	spec_0663e95c5ebd8d0394c26a39bf	req_0663e95c698909dee992d7c59f
log_0663e95c69f35ca4c4f53899d8	lending	2026-12-31 07:56:29.24118+00	key_0663e95c592685d69a1811104c	read	mon_0663e95c5f59c7bcc2f66f3e57	req_0663e95c69bf1dcd1bf528b1f0
log_0663e95c6a364975cc6ccb4017	lending	2026-12-31 07:56:29.258313+00	key_0663e95c592685d69a1811104c	read	aud_0663e95c60b1cf618ea772fc9b	req_0663e95c6a097b1911efa3745a
log_0663e95c6a68c94aef3a3e065e	lending	2026-12-31 07:56:29.271241+00	key_0663e95c592685d69a1811104c	read	ver_0663e95c64dd37294bbc02b33e	req_0663e95c6a4ef700b9595489e5
log_0663e95c6a956d862232856d0b	lending	2026-12-31 07:56:29.282669+00	key_0663e95c592685d69a1811104c	read	hook_0663e95c693d7cff0952c10c02	req_0663e95c6a7bb3053b2e8e7b52
log_0663e95c6ac15f9cb85459cdc0	lending	2026-12-31 07:56:29.293919+00	key_0663e95c592685d69a1811104c	read	bat_0663e95c5ca47bd650b5e1a8f8	req_0663e95c6aa8e98891e7c99c9e
log_0663e95c6aeab389a72a134679	lending	2026-12-31 07:56:29.304499+00	key_0663e95c592685d69a1811104c	read	bat_0663e95c5d52a2c38c90c8efed	req_0663e95c6ad676df2aa60857ae
log_0663e95c6b162b0e68f4656745	lending	2026-12-31 07:56:29.315627+00	key_0663e95c592685d69a1811104c	read	bat_0663e95c5dc69331163907e5fb	req_0663e95c6afe5a314724c88389
log_0663e95c6b5f13fe84a37c157d	lending	2026-12-31 07:56:29.334291+00	key_0663e95c592685d69a1811104c	read	mon_0663e95c5f59c7bcc2f66f3e57	req_0663e95c6b2a7bd09f2f8d4616
log_0663e95c6bb1595b04ca7f4d14	lending	2026-12-31 07:56:29.355353+00	key_0663e95c592685d69a1811104c	create	rev_0663e95c6bb09cc2bf19c6122c	req_0663e95c6b8d3540da253f22e2
log_0663e95c6c2c1212686cbf7001	lending	2026-12-31 07:56:29.38677+00	key_0663e95c592685d69a1811104c	list	reviews	req_0663e95c6be710fa28ba05c2ee
log_0663e95cc81276e201dc188870	lending	2026-12-31 07:56:35.409526+00	key_0663e95c592685d69a1811104c	create	spec_0663e95cc804192ff766099643	req_0663e95cc795e5d6b2c7766810
log_0663e95cc826c4dda4bf9c4c21	lending	2026-12-31 07:56:35.414724+00	key_0663e95c592685d69a1811104c	create	bat_0663e95cc82603b1c28d92734a	req_0663e95cc795e5d6b2c7766810
log_0663e95cc837726526869330fd	lending	2026-12-31 07:56:35.418994+00	key_0663e95c592685d69a1811104c	create	aud_0663e95cc836cb43634f8767aa	req_0663e95cc795e5d6b2c7766810
\.


--
-- Data for Name: monitor_points; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.monitor_points (monitor_id, tick, project, audit_id, counted_at, reading, state, raised) FROM stdin;
mon_0663e95c5f59c7bcc2f66f3e57	2025-03-16 00:00:00+00	lending	aud_0663e95c60b1cf618ea772fc9b	2025-03-16 00:00:00+00	{"signal": "unsure", "alarming": [], "passing": [], "audit_id": "aud_0663e95c60b1cf618ea772fc9b"}	ok	[]
\.


--
-- Data for Name: monitors; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.monitors (id, project, created_at, name, spec_id, model, stream, schedule, time_zone, "window", delay, paused, next_tick, state, state_tick, last_audit_id, tables, state_since, state_audit_id) FROM stdin;
mon_0663e95c5f59c7bcc2f66f3e57	lending	2026-12-31 07:56:28.546503+00	\N	spec_0663e95c5ebd8d0394c26a39bf	m	default	@weekly	UTC	P7D	P0D	t	\N	ok	\N	aud_0663e95c60b1cf618ea772fc9b	[]	\N	\N
\.


--
-- Data for Name: pending_blobs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.pending_blobs (storage_key, project, due_at) FROM stdin;
\.


--
-- Data for Name: posts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.posts (id, project, model, stream, destination, body, "table", arrived, rows, bytes) FROM stdin;
1	lending	left waiting	default	{"model": "left waiting", "stream": "default", "kind": "predictions"}	[{"g":"a","h":1},{"g":"a","h":1},{"g":"b","h":1},{"g":"b","h":0}]	\N	1798703795371153	4	65
\.


--
-- Data for Name: results; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.results (audit_id, project, headlines, body) FROM stdin;
aud_0663e95c60b1cf618ea772fc9b	lending	{"people": 16, "accuracy": {"n": 16, "value": 0.5, "interval": [0.24619430950399454, 0.7538056904960054]}, "figures": [{"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "value", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "max_pairwise", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "mean_pairwise", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "max_vs_overall", "n": 16, "value": 0.25, "interval": [0.0, 0.4057238037870765], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "mean_vs_overall", "n": 16, "value": 0.25, "interval": [0.0, 0.4131110651269969], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "binarised", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "min_max_ratio", "n": 16, "value": 0.3333333333333333, "interval": [0.039469087846481135, 1.0], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "mean_stratum", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": [], "class": null, "field": "worst_stratum", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "value", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": 0.1, "verdict": "inconclusive"}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "max_pairwise", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "mean_pairwise", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "max_vs_overall", "n": 16, "value": 0.25, "interval": [0.0, 0.4057238037870765], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "mean_vs_overall", "n": 16, "value": 0.25, "interval": [0.0, 0.4131110651269969], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "binarised", "n": 16, "value": 0.5, "interval": [0.0, 0.811447607574153], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "min_max_ratio", "n": 16, "value": 0.3333333333333333, "interval": [0.039469087846481135, 1.0], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "mean_stratum", "n": 16, "value": 0.5, "interval": [0.028245584404708146, 0.8239509069699631], "min": null, "max": null, "verdict": null}, {"metric": "demographic_parity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "worst_stratum", "n": 16, "value": 1.0, "interval": [0.05649116880941629, 1.0], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "value", "n": 16, "value": 0.6000000000000001, "interval": [0.0, 0.8790792691812956], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "max_pairwise", "n": 16, "value": 0.6000000000000001, "interval": [0.0, 0.8790792691812956], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "mean_pairwise", "n": 16, "value": 0.6000000000000001, "interval": [0.0, 0.8790792691812956], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "max_vs_overall", "n": 16, "value": 0.30000000000000004, "interval": [0.0, 0.4395396345906478], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "mean_vs_overall", "n": 16, "value": 0.30000000000000004, "interval": [0.0, 0.4410045198653928], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "binarised", "n": 16, "value": 0.6000000000000001, "interval": [0.0, 0.8790792691812956], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "min_max_ratio", "n": 16, "value": 0.25, "interval": [0.003325081713239064, 1.0], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "mean_stratum", "n": 16, "value": 0.6000000000000001, "interval": [0.0, 0.8790792691812956], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": [], "class": null, "field": "worst_stratum", "n": 16, "value": 0.6000000000000001, "interval": [0.0, 0.8790792691812956], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "value", "n": 16, "value": 0.5833333333333333, "interval": [0.0, 0.8771355267110301], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "max_pairwise", "n": 16, "value": 0.5833333333333333, "interval": [0.0, 0.8771355267110301], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "mean_pairwise", "n": 16, "value": 0.5833333333333333, "interval": [0.0, 0.8771355267110301], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "max_vs_overall", "n": 16, "value": 0.33333333333333337, "interval": [0.0, 0.45241355526497995], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "mean_vs_overall", "n": 16, "value": 0.2916666666666667, "interval": [0.0, 0.44059420760387347], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "binarised", "n": 16, "value": 0.5833333333333333, "interval": [0.0, 0.8771355267110301], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "min_max_ratio", "n": 16, "value": 0.30000000000000004, "interval": [0.009340996340795686, 1.0], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "mean_stratum", "n": 16, "value": 0.5833333333333333, "interval": [0.0, 0.8828722546867627], "min": null, "max": null, "verdict": null}, {"metric": "equal_opportunity", "attributes": ["sex"], "context": ["age"], "class": null, "field": "worst_stratum", "n": 16, "value": 1.0, "interval": [0.0, 1.0], "min": null, "max": null, "verdict": null}]}	{"data":{"rows":16,"people":16,"joins":[{"table":"labels","entries":16,"entries_matched":1.0,"people_matched":1.0}],"missing":{"risk":0,"sex":0,"age":0,"repaid":0},"unknown":{"sex":0},"unknown_rates":{},"excluded":[],"labelled":[{"attributes":["sex"],"groups":[{"group":["female"],"n":8,"labelled":8,"share":1.0},{"group":["male"],"n":8,"labelled":8,"share":1.0}]}],"accuracy":{"n":16,"value":0.5,"interval":[0.24619430950399454,0.7538056904960054]},"duplicates":0,"resolved":{}},"measurements":[{"metric":"demographic_parity","attributes":["sex"],"context":[],"n":16,"coverage":1.0,"value":0.5,"interval":[0.0,0.811447607574153],"p_value":0.09536003232840683,"undefined":null,"forms":{"max_pairwise":0.5,"mean_pairwise":0.5,"max_vs_overall":0.25,"mean_vs_overall":0.25,"binarised":0.5,"min_max_ratio":0.3333333333333333,"mean_stratum":0.5,"worst_stratum":0.5},"form_intervals":{"max_pairwise":[0.0,0.811447607574153],"mean_pairwise":[0.0,0.811447607574153],"max_vs_overall":[0.0,0.4057238037870765],"mean_vs_overall":[0.0,0.4131110651269969],"binarised":[0.0,0.811447607574153],"min_max_ratio":[0.039469087846481135,1.0],"mean_stratum":[0.0,0.811447607574153],"worst_stratum":[0.0,0.811447607574153]},"groups":[{"group":["female"],"n":8,"value":0.25,"interval":[0.029773284699989633,0.6513128699588319],"undefined":null,"counts":{"numerator":2,"denominator":8},"missing":0,"compared":true,"coverage":1.0},{"group":["male"],"n":8,"value":0.75,"interval":[0.34868713004116814,0.9702267153000104],"undefined":null,"counts":{"numerator":6,"denominator":8},"missing":0,"compared":true,"coverage":1.0}],"pairs":[{"a":["female"],"b":["male"],"difference":-0.5,"interval":[-0.811447607574153,0.06754210345065026],"ratio":0.3333333333333333,"ratio_interval":[0.039469087846481135,1.1479672961410792],"undefined":null}],"strata":[],"strata_total":0,"sweep":null},{"metric":"demographic_parity","attributes":["sex"],"context":["age"],"n":16,"coverage":1.0,"value":0.5,"interval":[0.0,0.811447607574153],"p_value":0.09536003232840683,"undefined":null,"forms":{"max_pairwise":0.5,"mean_pairwise":0.5,"max_vs_overall":0.25,"mean_vs_overall":0.25,"binarised":0.5,"min_max_ratio":0.3333333333333333,"mean_stratum":0.5,"worst_stratum":1.0},"form_intervals":{"max_pairwise":[0.0,0.811447607574153],"mean_pairwise":[0.0,0.811447607574153],"max_vs_overall":[0.0,0.4057238037870765],"mean_vs_overall":[0.0,0.4131110651269969],"binarised":[0.0,0.811447607574153],"min_max_ratio":[0.039469087846481135,1.0],"mean_stratum":[0.028245584404708146,0.8239509069699631],"worst_stratum":[0.05649116880941629,1.0]},"groups":[{"group":["female"],"n":8,"value":0.25,"interval":[0.029773284699989633,0.6513128699588319],"undefined":null,"counts":{"numerator":2,"denominator":8},"missing":0,"compared":true,"coverage":1.0},{"group":["male"],"n":8,"value":0.75,"interval":[0.34868713004116814,0.9702267153000104],"undefined":null,"counts":{"numerator":6,"denominator":8},"missing":0,"compared":true,"coverage":1.0}],"pairs":[{"a":["female"],"b":["male"],"difference":-0.5,"interval":[-0.811447607574153,0.06754210345065026],"ratio":0.3333333333333333,"ratio_interval":[0.039469087846481135,1.1479672961410792],"undefined":null}],"strata":[{"stratum":["<35"],"n":8,"value":1.0,"interval":[0.14779652640286278,1.0],"groups":[{"group":["female"],"n":4,"value":0.0,"interval":[0.0,0.6025988551312667],"undefined":null,"counts":{"numerator":0,"denominator":4}},{"group":["male"],"n":4,"value":1.0,"interval":[0.3974011448687333,1.0],"undefined":null,"counts":{"numerator":4,"denominator":4}}]},{"stratum":[">=35"],"n":8,"value":0.0,"interval":[0.0,0.6170271324170564],"groups":[{"group":["female"],"n":4,"value":0.5,"interval":[0.0636959304918096,0.9363040695081903],"undefined":null,"counts":{"numerator":2,"denominator":4}},{"group":["male"],"n":4,"value":0.5,"interval":[0.0636959304918096,0.9363040695081903],"undefined":null,"counts":{"numerator":2,"denominator":4}}]}],"strata_total":2,"sweep":null,"homogeneity":null},{"metric":"equal_opportunity","attributes":["sex"],"context":[],"n":16,"coverage":1.0,"value":0.6000000000000001,"interval":[0.0,0.8790792691812956],"p_value":0.13948275386541817,"undefined":null,"forms":{"max_pairwise":0.6000000000000001,"mean_pairwise":0.6000000000000001,"max_vs_overall":0.30000000000000004,"mean_vs_overall":0.30000000000000004,"binarised":0.6000000000000001,"min_max_ratio":0.25,"mean_stratum":0.6000000000000001,"worst_stratum":0.6000000000000001},"form_intervals":{"max_pairwise":[0.0,0.8790792691812956],"mean_pairwise":[0.0,0.8790792691812956],"max_vs_overall":[0.0,0.4395396345906478],"mean_vs_overall":[0.0,0.4410045198653928],"binarised":[0.0,0.8790792691812956],"min_max_ratio":[0.003325081713239064,1.0],"mean_stratum":[0.0,0.8790792691812956],"worst_stratum":[0.0,0.8790792691812956]},"groups":[{"group":["female"],"n":8,"value":0.2,"interval":[0.0026611562733199826,0.7176606775431857],"undefined":null,"counts":{"numerator":1,"denominator":5},"missing":0,"compared":true,"coverage":1.0},{"group":["male"],"n":8,"value":0.8,"interval":[0.2823393224568143,0.99733884372668],"undefined":null,"counts":{"numerator":4,"denominator":5},"missing":0,"compared":true,"coverage":1.0}],"pairs":[{"a":["female"],"b":["male"],"difference":-0.6000000000000001,"interval":[-0.8790792691812956,0.1320827508888187],"ratio":0.25,"ratio_interval":[0.003325081713239064,1.3232440872008413],"undefined":null}],"strata":[],"strata_total":0,"sweep":null},{"metric":"equal_opportunity","attributes":["sex"],"context":["age"],"n":16,"coverage":1.0,"value":0.5833333333333333,"interval":[0.0,0.8771355267110301],"p_value":0.16719719827510338,"undefined":null,"forms":{"max_pairwise":0.5833333333333333,"mean_pairwise":0.5833333333333333,"max_vs_overall":0.33333333333333337,"mean_vs_overall":0.2916666666666667,"binarised":0.5833333333333333,"min_max_ratio":0.30000000000000004,"mean_stratum":0.5833333333333333,"worst_stratum":1.0},"form_intervals":{"max_pairwise":[0.0,0.8771355267110301],"mean_pairwise":[0.0,0.8771355267110301],"max_vs_overall":[0.0,0.45241355526497995],"mean_vs_overall":[0.0,0.44059420760387347],"binarised":[0.0,0.8771355267110301],"min_max_ratio":[0.009340996340795686,1.0],"mean_stratum":[0.0,0.8828722546867627],"worst_stratum":[0.0,1.0]},"groups":[{"group":["female"],"n":8,"value":0.25,"interval":[0.007789144547947581,0.7660504501292791],"undefined":null,"counts":{"numerator":1,"denominator":5},"missing":0,"compared":true,"coverage":1.0},{"group":["male"],"n":8,"value":0.8333333333333333,"interval":[0.2991433973928398,0.9996271405984581],"undefined":null,"counts":{"numerator":4,"denominator":5},"missing":0,"compared":true,"coverage":1.0}],"pairs":[{"a":["female"],"b":["male"],"difference":-0.5833333333333333,"interval":[-0.8771355267110301,0.1594095257630973],"ratio":0.30000000000000004,"ratio_interval":[0.009340996340795686,1.379642734287878],"undefined":null}],"strata":[{"stratum":["<35"],"n":8,"value":1.0,"interval":[0.0,1.0],"groups":[{"group":["female"],"n":4,"value":0.0,"interval":[0.0,0.7095764843146188],"undefined":null,"counts":{"numerator":0,"denominator":3}},{"group":["male"],"n":4,"value":1.0,"interval":[0.15195978079210126,1.0],"undefined":null,"counts":{"numerator":2,"denominator":2}}]},{"stratum":[">=35"],"n":8,"value":0.16666666666666663,"interval":[0.0,0.7594217054661448],"groups":[{"group":["female"],"n":4,"value":0.5,"interval":[0.006827903256237153,0.9931720967437628],"undefined":null,"counts":{"numerator":1,"denominator":2}},{"group":["male"],"n":4,"value":0.6666666666666666,"interval":[0.08939831340991272,0.9955128602215436],"undefined":null,"counts":{"numerator":2,"denominator":3}}]}],"strata_total":2,"sweep":null,"homogeneity":null}],"checks":[{"rule":"policy[0]","metric":"demographic_parity","attributes":["sex"],"context":["age"],"field":"value","evidence":"interval","value":0.5,"interval":[0.0,0.811447607574153],"min":null,"max":0.1,"severity":"error","outcome":"inconclusive","reason_code":"interval_spans_limit","reason":"Demographic parity by sex within age is 0.500 (95% interval: 0.000 to 0.811), so the data cannot tell if it meets the maximum of 0.1. Roughly 15 more people would settle it.","more_people":15}],"findings":[{"code":"small_group","severity":"warning","message":"By sex, “female” (8 people) and “male” (8 people) have fewer than 30 people, too few for a firm figure.","metric":null,"attributes":["sex"],"context":[]}],"exploration":null}
\.


--
-- Data for Name: reviews; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.reviews (id, project, audit_id, decision, reviewer, note, submitted_by, created_at, expires_at) FROM stdin;
rev_0663e95c6bb09cc2bf19c6122c	lending	aud_0663e95c60b1cf618ea772fc9b	approved	The board	Seen.	key_0663e95c592685d69a1811104c	2026-12-31 07:56:29.355164+00	\N
\.


--
-- Data for Name: signing_keys; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.signing_keys (keyid, pem, first_used_at) FROM stdin;
\.


--
-- Data for Name: specs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.specs (id, project, created_at, name, version, sha256, unnamed_sha256, body) FROM stdin;
spec_0663e95c5ebd8d0394c26a39bf	lending	2026-12-31 07:56:28.506509+00	lending	1	2c7ed35a6df1341161d1da089c354bfe6617fb133502717853494cdcb876dfa3	\N	{"preset": null, "context_schema": {"decision": null, "score": {"column": "risk", "range": [0.0, 1.0], "threshold": 0.5, "missing": null}, "label": {"column": "repaid", "positive": null, "negative": null, "blank": null, "missing": null, "case_sensitive": false, "continuous": false}, "amount": null, "rank": null, "baseline": null, "positive_is": "favourable", "count": null, "weight": null, "protected": [{"column": "sex", "bins": null, "labels": null, "merge": {}, "case_sensitive": false, "reference": "male", "role": null, "unknown": null, "missing": null, "probabilities": null}], "intersections": [], "contexts": [{"column": "age", "bins": [35.0], "labels": null, "merge": {}, "case_sensitive": false, "justification": "The terms differ by age.", "legal_basis": null, "missing": null}], "joint_contexts": [], "adjustments": [], "features": [], "id": "id", "person": null, "time": "day", "time_zone": "UTC", "missing": [], "exclude": []}, "metrics": [{"id": "demographic_parity", "name": null}, {"id": "equal_opportunity", "name": null}], "conditioning": {"weights": "size", "undefined_strata": "exclude"}, "sweep": null, "small_groups": {"min_size": 0, "min_share": 0.0}, "confidence": 0.95, "seed": 0, "policy": [{"name": null, "metric": "demographic_parity", "attributes": null, "context": ["age"], "field": "value", "min": null, "max": 0.1, "evidence": "interval", "each_stratum": false, "severity": "error", "min_coverage": 0.5}], "explore": null, "publication": null}
spec_0663e95cc804192ff766099643	lending	2026-12-31 07:56:35.405849+00	\N	\N	3ef317d521dcf46703eba8e0e4f9b2a59a86c1b01da3946851ca0d2cf93e48e2	3ef317d521dcf46703eba8e0e4f9b2a59a86c1b01da3946851ca0d2cf93e48e2	{"preset": null, "context_schema": {"decision": {"column": "h", "positive": null, "negative": null, "blank": null, "missing": null, "case_sensitive": false, "classes": false, "out_of": null}, "score": null, "label": null, "amount": null, "rank": null, "baseline": null, "positive_is": "favourable", "count": null, "weight": null, "protected": [{"column": "g", "bins": null, "labels": null, "merge": {}, "case_sensitive": false, "reference": null, "role": null, "unknown": null, "missing": null, "probabilities": null}], "intersections": [], "contexts": [], "joint_contexts": [], "adjustments": [], "features": [], "id": null, "person": null, "time": null, "time_zone": "UTC", "missing": [], "exclude": []}, "metrics": [{"id": "demographic_parity", "name": null}], "conditioning": {"weights": "size", "undefined_strata": "exclude"}, "sweep": null, "small_groups": {"min_size": 0, "min_share": 0.0}, "confidence": 0.95, "seed": 0, "policy": [], "explore": null, "publication": null}
\.


--
-- Data for Name: verifications; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.verifications (id, project, created_at, audit_id, status, attempts, outcome, finished_at) FROM stdin;
ver_0663e95c64dd37294bbc02b33e	lending	2026-12-31 07:56:28.907831+00	aud_0663e95c60b1cf618ea772fc9b	succeeded	1	{"audited_version": "0.2.0", "matches": true, "reason": null, "mismatches": [], "verified_version": "0.2.0"}	2026-12-31 07:56:29.156294+00
\.


--
-- Data for Name: webhooks; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.webhooks (id, project, created_at, url, events, secret, paused, format, headers, models) FROM stdin;
hook_0663e95c693d7cff0952c10c02	lending	2026-12-31 07:56:29.19462+00	http://127.0.0.1	["monitor.error"]	unused	t	standard	{}	[]
\.


--
-- Name: posts_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.posts_id_seq', 1, true);


--
-- Name: application_versions application_versions_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.application_versions
    ADD CONSTRAINT application_versions_pkey PRIMARY KEY (version_id);


--
-- Name: application_versions application_versions_version_name_key; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.application_versions
    ADD CONSTRAINT application_versions_version_name_key UNIQUE (version_name);


--
-- Name: dbos_migrations dbos_migrations_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.dbos_migrations
    ADD CONSTRAINT dbos_migrations_pkey PRIMARY KEY (version);


--
-- Name: durable_object_state durable_object_state_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.durable_object_state
    ADD CONSTRAINT durable_object_state_pkey PRIMARY KEY (application_name, object_name, object_id, key);


--
-- Name: event_dispatch_kv event_dispatch_kv_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.event_dispatch_kv
    ADD CONSTRAINT event_dispatch_kv_pkey PRIMARY KEY (service_name, workflow_fn_name, key);


--
-- Name: external_objects external_objects_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.external_objects
    ADD CONSTRAINT external_objects_pkey PRIMARY KEY (store_id, object_key);


--
-- Name: notifications notifications_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.notifications
    ADD CONSTRAINT notifications_pkey PRIMARY KEY (message_uuid);


--
-- Name: operation_outputs operation_outputs_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.operation_outputs
    ADD CONSTRAINT operation_outputs_pkey PRIMARY KEY (workflow_uuid, function_id);


--
-- Name: queues queues_name_key; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.queues
    ADD CONSTRAINT queues_name_key UNIQUE (name);


--
-- Name: queues queues_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.queues
    ADD CONSTRAINT queues_pkey PRIMARY KEY (queue_id);


--
-- Name: streams streams_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (workflow_uuid, key, "offset");


--
-- Name: workflow_events_history workflow_events_history_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.workflow_events_history
    ADD CONSTRAINT workflow_events_history_pkey PRIMARY KEY (workflow_uuid, function_id, key);


--
-- Name: workflow_events workflow_events_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.workflow_events
    ADD CONSTRAINT workflow_events_pkey PRIMARY KEY (workflow_uuid, key);


--
-- Name: workflow_input workflow_input_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.workflow_input
    ADD CONSTRAINT workflow_input_pkey PRIMARY KEY (workflow_uuid);


--
-- Name: workflow_output workflow_output_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.workflow_output
    ADD CONSTRAINT workflow_output_pkey PRIMARY KEY (workflow_uuid);


--
-- Name: workflow_schedules workflow_schedules_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.workflow_schedules
    ADD CONSTRAINT workflow_schedules_pkey PRIMARY KEY (schedule_id);


--
-- Name: workflow_schedules workflow_schedules_schedule_name_key; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.workflow_schedules
    ADD CONSTRAINT workflow_schedules_schedule_name_key UNIQUE (schedule_name);


--
-- Name: workflow_status workflow_status_pkey; Type: CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.workflow_status
    ADD CONSTRAINT workflow_status_pkey PRIMARY KEY (workflow_uuid);


--
-- Name: alembic_version alembic_version_pkc; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);


--
-- Name: audit_durations pk_audit_durations; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audit_durations
    ADD CONSTRAINT pk_audit_durations PRIMARY KEY (project, status, bucket);


--
-- Name: audits pk_audits; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audits
    ADD CONSTRAINT pk_audits PRIMARY KEY (id);


--
-- Name: batch_times pk_batch_times; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batch_times
    ADD CONSTRAINT pk_batch_times PRIMARY KEY (batch_id, column_key, has_offset);


--
-- Name: batches pk_batches; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batches
    ADD CONSTRAINT pk_batches PRIMARY KEY (id);


--
-- Name: deliveries pk_deliveries; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT pk_deliveries PRIMARY KEY (id);


--
-- Name: halves pk_halves; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.halves
    ADD CONSTRAINT pk_halves PRIMARY KEY (key);


--
-- Name: heartbeats pk_heartbeats; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.heartbeats
    ADD CONSTRAINT pk_heartbeats PRIMARY KEY (worker_id);


--
-- Name: idempotency_keys pk_idempotency_keys; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT pk_idempotency_keys PRIMARY KEY (project, route_and_key_sha256);


--
-- Name: keys pk_keys; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.keys
    ADD CONSTRAINT pk_keys PRIMARY KEY (id);


--
-- Name: latest_audits pk_latest_audits; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.latest_audits
    ADD CONSTRAINT pk_latest_audits PRIMARY KEY (audit_id);


--
-- Name: log_entries pk_log_entries; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.log_entries
    ADD CONSTRAINT pk_log_entries PRIMARY KEY (id);


--
-- Name: monitor_points pk_monitor_points; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.monitor_points
    ADD CONSTRAINT pk_monitor_points PRIMARY KEY (monitor_id, tick);


--
-- Name: monitors pk_monitors; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.monitors
    ADD CONSTRAINT pk_monitors PRIMARY KEY (id);


--
-- Name: pending_blobs pk_pending_blobs; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pending_blobs
    ADD CONSTRAINT pk_pending_blobs PRIMARY KEY (storage_key);


--
-- Name: posts pk_posts; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.posts
    ADD CONSTRAINT pk_posts PRIMARY KEY (id);


--
-- Name: results pk_results; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.results
    ADD CONSTRAINT pk_results PRIMARY KEY (audit_id);


--
-- Name: reviews pk_reviews; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reviews
    ADD CONSTRAINT pk_reviews PRIMARY KEY (id);


--
-- Name: signing_keys pk_signing_keys; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.signing_keys
    ADD CONSTRAINT pk_signing_keys PRIMARY KEY (keyid);


--
-- Name: specs pk_specs; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.specs
    ADD CONSTRAINT pk_specs PRIMARY KEY (id);


--
-- Name: verifications pk_verifications; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.verifications
    ADD CONSTRAINT pk_verifications PRIMARY KEY (id);


--
-- Name: webhooks pk_webhooks; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT pk_webhooks PRIMARY KEY (id);


--
-- Name: idx_application_versions_owner_timestamp; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_application_versions_owner_timestamp ON dbos.application_versions USING btree (application_name, version_timestamp DESC);


--
-- Name: idx_application_versions_timestamp; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_application_versions_timestamp ON dbos.application_versions USING btree (version_timestamp DESC);


--
-- Name: idx_external_objects_store_created_at; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_external_objects_store_created_at ON dbos.external_objects USING btree (store_id, created_at);


--
-- Name: idx_operation_outputs_completed_at_function_name_v2; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_operation_outputs_completed_at_function_name_v2 ON dbos.operation_outputs USING btree (completed_at_epoch_ms, function_name) INCLUDE (application_name);


--
-- Name: idx_operation_outputs_retention; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_operation_outputs_retention ON dbos.operation_outputs USING btree (retention_timestamp);


--
-- Name: idx_workflow_input_retention; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_input_retention ON dbos.workflow_input USING btree (retention_timestamp);


--
-- Name: idx_workflow_output_retention; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_output_retention ON dbos.workflow_output USING btree (retention_timestamp);


--
-- Name: idx_workflow_status_archive_pending; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_archive_pending ON dbos.workflow_status USING btree (application_name, completed_at, workflow_uuid) WHERE (archive_pending IS TRUE);


--
-- Name: idx_workflow_status_attributes; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_attributes ON dbos.workflow_status USING gin (attributes) WHERE (attributes IS NOT NULL);


--
-- Name: idx_workflow_status_completed_at; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_completed_at ON dbos.workflow_status USING btree (completed_at) WHERE (completed_at IS NOT NULL);


--
-- Name: idx_workflow_status_deadline_v2; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_deadline_v2 ON dbos.workflow_status USING btree (workflow_deadline_epoch_ms) WHERE ((status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text, 'DELAYED'::text, 'SUSPENDED'::text])) AND (workflow_deadline_epoch_ms IS NOT NULL));


--
-- Name: idx_workflow_status_delayed; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_delayed ON dbos.workflow_status USING btree (delay_until_epoch_ms) WHERE (status = 'DELAYED'::text);


--
-- Name: idx_workflow_status_failed; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_failed ON dbos.workflow_status USING btree (status, created_at) WHERE (status = ANY (ARRAY['ERROR'::text, 'CANCELLED'::text, 'MAX_RECOVERY_ATTEMPTS_EXCEEDED'::text]));


--
-- Name: idx_workflow_status_forked_from; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_forked_from ON dbos.workflow_status USING btree (forked_from) WHERE (forked_from IS NOT NULL);


--
-- Name: idx_workflow_status_in_flight_v2; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_in_flight_v2 ON dbos.workflow_status USING btree (queue_name, status, priority, created_at) INCLUDE (application_name) WHERE (status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text]));


--
-- Name: idx_workflow_status_object; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_object ON dbos.workflow_status USING btree (object_name, created_at) INCLUDE (application_name) WHERE (object_name IS NOT NULL);


--
-- Name: idx_workflow_status_object_id; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_object_id ON dbos.workflow_status USING btree (object_id, created_at) INCLUDE (application_name) WHERE (object_id IS NOT NULL);


--
-- Name: idx_workflow_status_parent_workflow_id; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_parent_workflow_id ON dbos.workflow_status USING btree (parent_workflow_id) WHERE (parent_workflow_id IS NOT NULL);


--
-- Name: idx_workflow_status_partition_dequeue_v3; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_partition_dequeue_v3 ON dbos.workflow_status USING btree (queue_name, status, queue_partition_key, priority, created_at, workflow_uuid) INCLUDE (application_name) WHERE ((status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text])) AND (queue_partition_key IS NOT NULL));


--
-- Name: idx_workflow_status_pending; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_pending ON dbos.workflow_status USING btree (created_at) WHERE (status = 'PENDING'::text);


--
-- Name: idx_workflow_status_rate_limited; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_rate_limited ON dbos.workflow_status USING btree (queue_name, started_at_epoch_ms) WHERE (rate_limited = true);


--
-- Name: idx_workflow_status_schedule_name; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_schedule_name ON dbos.workflow_status USING btree (schedule_name) WHERE (schedule_name IS NOT NULL);


--
-- Name: idx_workflow_status_started_at; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_started_at ON dbos.workflow_status USING btree (started_at_epoch_ms) WHERE (started_at_epoch_ms IS NOT NULL);


--
-- Name: idx_workflow_status_suspended; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_status_suspended ON dbos.workflow_status USING btree (delay_until_epoch_ms) WHERE (status = 'SUSPENDED'::text);


--
-- Name: idx_workflow_topic; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX idx_workflow_topic ON dbos.notifications USING btree (destination_uuid, topic);


--
-- Name: uq_application_versions_owner_version; Type: INDEX; Schema: dbos; Owner: -
--

CREATE UNIQUE INDEX uq_application_versions_owner_version ON dbos.application_versions USING btree (application_name, version_name) WHERE (application_name IS NOT NULL);


--
-- Name: uq_application_versions_unclaimed_version; Type: INDEX; Schema: dbos; Owner: -
--

CREATE UNIQUE INDEX uq_application_versions_unclaimed_version ON dbos.application_versions USING btree (version_name) WHERE (application_name IS NULL);


--
-- Name: uq_workflow_status_dedup_id; Type: INDEX; Schema: dbos; Owner: -
--

CREATE UNIQUE INDEX uq_workflow_status_dedup_id ON dbos.workflow_status USING btree (queue_name, deduplication_id) WHERE (deduplication_id IS NOT NULL);


--
-- Name: workflow_status_created_at_index; Type: INDEX; Schema: dbos; Owner: -
--

CREATE INDEX workflow_status_created_at_index ON dbos.workflow_status USING btree (created_at);


--
-- Name: ix_audits; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_audits ON public.audits USING btree (project, id);


--
-- Name: ix_audits_backfill; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_audits_backfill ON public.audits USING btree (backfill_id);


--
-- Name: ix_audits_model; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_audits_model ON public.audits USING btree (project, model, id);


--
-- Name: ix_audits_model_version; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_audits_model_version ON public.audits USING btree (project, model_version, id);


--
-- Name: ix_audits_monitor_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_audits_monitor_id ON public.audits USING btree (project, monitor_id, id);


--
-- Name: ix_audits_spec_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_audits_spec_id ON public.audits USING btree (project, spec_id, id);


--
-- Name: ix_audits_spec_name; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_audits_spec_name ON public.audits USING btree (project, spec_name, id);


--
-- Name: ix_audits_status; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_audits_status ON public.audits USING btree (status, project, id);


--
-- Name: ix_audits_stream; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_audits_stream ON public.audits USING btree (project, stream, id);


--
-- Name: ix_audits_verdict; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_audits_verdict ON public.audits USING btree (project, verdict, id);


--
-- Name: ix_batch_times_span; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_batch_times_span ON public.batch_times USING btree (project, model, column_key, has_offset, span);


--
-- Name: ix_batch_times_window; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_batch_times_window ON public.batch_times USING btree (project, model, column_key, has_offset, latest, earliest);


--
-- Name: ix_batches; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_batches ON public.batches USING btree (project, id);


--
-- Name: ix_batches_dated; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_batches_dated ON public.batches USING btree (project, model, stream, kind, dated_by, id);


--
-- Name: ix_batches_model; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_batches_model ON public.batches USING btree (project, model, id);


--
-- Name: ix_batches_retention; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_batches_retention ON public.batches USING btree (erased_at, id);


--
-- Name: ix_batches_sha256; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_batches_sha256 ON public.batches USING btree (project, sha256, id);


--
-- Name: ix_batches_table; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_batches_table ON public.batches USING btree (project, "table", id);


--
-- Name: ix_batches_window; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_batches_window ON public.batches USING btree (project, model, stream, kind, id);


--
-- Name: ix_deliveries; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_deliveries ON public.deliveries USING btree (project, id);


--
-- Name: ix_deliveries_status; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_deliveries_status ON public.deliveries USING btree (status, project, id);


--
-- Name: ix_deliveries_webhook_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_deliveries_webhook_id ON public.deliveries USING btree (project, webhook_id, id);


--
-- Name: ix_halves; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_halves ON public.halves USING btree (met, arrived);


--
-- Name: ix_idempotency_keys_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_idempotency_keys_age ON public.idempotency_keys USING btree (created_at);


--
-- Name: ix_keys; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_keys ON public.keys USING btree (project, id);


--
-- Name: ix_latest_audits_model; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_latest_audits_model ON public.latest_audits USING btree (project, model);


--
-- Name: ix_log_entries; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_log_entries ON public.log_entries USING btree (project, id);


--
-- Name: ix_log_entries_actor; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_log_entries_actor ON public.log_entries USING btree (project, actor, id);


--
-- Name: ix_log_entries_resource; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_log_entries_resource ON public.log_entries USING btree (project, resource, id);


--
-- Name: ix_monitor_points_counted; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_monitor_points_counted ON public.monitor_points USING btree (monitor_id, counted_at);


--
-- Name: ix_monitors; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_monitors ON public.monitors USING btree (project, id);


--
-- Name: ix_monitors_due; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_monitors_due ON public.monitors USING btree (next_tick);


--
-- Name: ix_posts; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_posts ON public.posts USING btree (project, destination, id, arrived, rows, bytes);


--
-- Name: ix_reviews_audit; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_reviews_audit ON public.reviews USING btree (audit_id, id);


--
-- Name: ix_specs; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_specs ON public.specs USING btree (project, id);


--
-- Name: ix_specs_sha256; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_specs_sha256 ON public.specs USING btree (project, sha256, id);


--
-- Name: ix_verifications_status; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_verifications_status ON public.verifications USING btree (status, project, id);


--
-- Name: ix_webhooks; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_webhooks ON public.webhooks USING btree (project, id);


--
-- Name: ux_keys_secret; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX ux_keys_secret ON public.keys USING btree (secret_sha256);


--
-- Name: ux_specs_unnamed; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX ux_specs_unnamed ON public.specs USING btree (project, unnamed_sha256);


--
-- Name: ux_specs_version; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX ux_specs_version ON public.specs USING btree (project, name, version);


--
-- Name: notifications dbos_notifications_trigger; Type: TRIGGER; Schema: dbos; Owner: -
--

CREATE TRIGGER dbos_notifications_trigger AFTER INSERT ON dbos.notifications FOR EACH ROW EXECUTE FUNCTION dbos.notifications_function();


--
-- Name: log_entries log_entries_append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER log_entries_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.log_entries FOR EACH STATEMENT EXECUTE FUNCTION public.evenhand_append_only();


--
-- Name: notifications notifications_destination_uuid_fkey; Type: FK CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.notifications
    ADD CONSTRAINT notifications_destination_uuid_fkey FOREIGN KEY (destination_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: streams streams_workflow_uuid_fkey; Type: FK CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.streams
    ADD CONSTRAINT streams_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: workflow_events_history workflow_events_history_workflow_uuid_fkey; Type: FK CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.workflow_events_history
    ADD CONSTRAINT workflow_events_history_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: workflow_events workflow_events_workflow_uuid_fkey; Type: FK CONSTRAINT; Schema: dbos; Owner: -
--

ALTER TABLE ONLY dbos.workflow_events
    ADD CONSTRAINT workflow_events_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: audits fk_audits_spec_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audits
    ADD CONSTRAINT fk_audits_spec_id FOREIGN KEY (spec_id) REFERENCES public.specs(id);


--
-- Name: batch_times fk_batch_times_batch_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batch_times
    ADD CONSTRAINT fk_batch_times_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id);


--
-- Name: deliveries fk_deliveries_webhook_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT fk_deliveries_webhook_id FOREIGN KEY (webhook_id) REFERENCES public.webhooks(id) ON DELETE CASCADE;


--
-- Name: latest_audits fk_latest_audits_audit_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.latest_audits
    ADD CONSTRAINT fk_latest_audits_audit_id FOREIGN KEY (audit_id) REFERENCES public.audits(id);


--
-- Name: monitor_points fk_monitor_points_audit_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.monitor_points
    ADD CONSTRAINT fk_monitor_points_audit_id FOREIGN KEY (audit_id) REFERENCES public.audits(id);


--
-- Name: monitor_points fk_monitor_points_monitor_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.monitor_points
    ADD CONSTRAINT fk_monitor_points_monitor_id FOREIGN KEY (monitor_id) REFERENCES public.monitors(id) ON DELETE CASCADE;


--
-- Name: monitors fk_monitors_spec_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.monitors
    ADD CONSTRAINT fk_monitors_spec_id FOREIGN KEY (spec_id) REFERENCES public.specs(id);


--
-- Name: results fk_results_audit_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.results
    ADD CONSTRAINT fk_results_audit_id FOREIGN KEY (audit_id) REFERENCES public.audits(id);


--
-- Name: reviews fk_reviews_audit_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reviews
    ADD CONSTRAINT fk_reviews_audit_id FOREIGN KEY (audit_id) REFERENCES public.audits(id);


--
-- Name: verifications fk_verifications_audit_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.verifications
    ADD CONSTRAINT fk_verifications_audit_id FOREIGN KEY (audit_id) REFERENCES public.audits(id);


--
-- PostgreSQL database dump complete
--

\unrestrict XLobM3zMiOKxV8dwJ3L7GyXwVPVgPJGYULTpHpQJawQIRM6GEnKxo54778e7GGn

