/*
 * Perfetto's protobuf. A file is one message with a list of packets, and lists concatenate, so each
 * packet is written as a trace of its own. Blocks of those are compressed into outer packets.
 *
 * No clock is named. Readers then take the times as they are.
 */
#include "analysis/export/deflater.h"
#include "analysis/export/trace.h"
#include "analysis/query.h"

#include <perfetto.pb-c.h>
#include <string.h>

#define SEQUENCE_ID 1

enum sequence_flag {
    STATE_CLEARED = 1,
    NEEDS_STATE = 2, /* Without an earlier STATE_CLEARED, the packet is silently dropped. */
};

static const uint32_t event_types[] = {
    [ITTG_TRACE_BEGIN] = 1,
    [ITTG_TRACE_END] = 2,
    [ITTG_TRACE_INSTANT] = 3,
    [ITTG_TRACE_VALUE] = 4,
};

/* Nearly all packets differ from an earlier one only in their time. Fields concatenate too, so the
 * others are packed once. */
struct packed_fields {
    uint32_t tid; /* Zero until they are packed. */
    uint8_t size;
    uint8_t bytes[27];
};

/* The keys of Trace.packets and Packet.timestamp. Such a packet's length takes one byte. */
#define PACKET_KEY (1 << 3 | 2)
#define TIMESTAMP_KEY (8 << 3)
#define LARGEST_PLAIN_PACKET (3 + 10 + sizeof(((struct packed_fields *)0)->bytes))

struct perfetto {
    FILE *out;
    bool begun;
    bool *interned;               /* By key. */
    struct packed_fields *begins; /* By key. */
    struct packed_fields end;
    struct ittg_deflater *deflater;
    uint8_t *block;
    size_t block_used;
    GByteArray *bytes;
    GArray *annotations;
    GPtrArray *annotation_list;
};

static Pb__Trace trace_of(Pb__Packet **packet)
{
    Pb__Trace trace = PB__TRACE__INIT;

    trace.n_packets = 1;
    trace.packets = packet;
    return trace;
}

static void write_outer_packet(struct perfetto *perfetto, Pb__Packet *packet)
{
    Pb__Trace trace = trace_of(&packet);

    g_byte_array_set_size(perfetto->bytes, pb__trace__get_packed_size(&trace));
    pb__trace__pack(&trace, perfetto->bytes->data);
    fwrite_unlocked(perfetto->bytes->data, 1, perfetto->bytes->len, perfetto->out);
}

// NOLINTNEXTLINE(readability-non-const-parameter): protobuf-c's field is not const.
static void write_block(void *perfetto, uint8_t *bytes, size_t size)
{
    Pb__Packet packet = PB__PACKET__INIT;

    packet.has_compressed_packets = true;
    packet.compressed_packets = (ProtobufCBinaryData){size, bytes};
    write_outer_packet(perfetto, &packet);
}

static void end_block(struct perfetto *perfetto)
{
    if (perfetto->block_used)
        ittg_deflater_submit(perfetto->deflater, perfetto->block_used);
    perfetto->block = ittg_deflater_block(perfetto->deflater);
    perfetto->block_used = 0;
}

static uint8_t *room_for(struct perfetto *perfetto, size_t size)
{
    if (perfetto->block_used + size > ITTG_DEFLATER_BLOCK_SIZE)
        end_block(perfetto);
    return perfetto->block + perfetto->block_used;
}

static void join_sequence(const struct perfetto *perfetto, Pb__Packet *packet)
{
    packet->has_sequence_id = packet->has_sequence_flags = true;
    packet->sequence_id = SEQUENCE_ID;
    packet->sequence_flags = perfetto->begun ? NEEDS_STATE : STATE_CLEARED;
}

static void write_packet(struct perfetto *perfetto, Pb__Packet *packet)
{
    Pb__Trace trace = trace_of(&packet);

    join_sequence(perfetto, packet);
    size_t size = pb__trace__get_packed_size(&trace);
    /* Readers tell the format by the first packet. */
    if (!perfetto->begun || size > ITTG_DEFLATER_BLOCK_SIZE) {
        end_block(perfetto);
        ittg_deflater_drain(perfetto->deflater);
        write_outer_packet(perfetto, packet);
    } else {
        pb__trace__pack(&trace, room_for(perfetto, size));
        perfetto->block_used += size;
    }
    perfetto->begun = true;
}

static void write_plain_packet(struct perfetto *perfetto, uint64_t ns,
                               const struct packed_fields *fields)
{
    uint8_t *packet = room_for(perfetto, LARGEST_PLAIN_PACKET), *at = packet + 3;

    for (; ns > 0x7f; ns >>= 7)
        *at++ = (uint8_t)ns | 0x80;
    *at++ = (uint8_t)ns;
    memcpy(at, fields->bytes, sizeof(fields->bytes));
    size_t size = (size_t)(at - packet) + fields->size;
    packet[0] = PACKET_KEY;
    packet[1] = (uint8_t)(size - 2);
    packet[2] = TIMESTAMP_KEY;
    perfetto->block_used += size;
}

static uint64_t process_uuid(uint32_t pid)
{
    return (uint64_t)pid << 32;
}

static void write_row(void *data, const struct ittg_trace_row *row)
{
    Pb__Packet packet = PB__PACKET__INIT;
    Pb__Track track = PB__TRACK__INIT;
    Pb__Process process = PB__PROCESS__INIT;
    Pb__Thread thread = PB__THREAD__INIT;
    Pb__Counter counter = PB__COUNTER__INIT;

    track.uuid = row->tid ?: process_uuid(row->pid);
    process.pid = thread.pid = (int32_t)row->pid;
    process.name = thread.name = (char *)row->name;
    thread.tid = (int32_t)row->tid;
    if (row->kind == ITTG_TRACE_PROCESS) {
        track.process = &process;
    } else if (row->kind == ITTG_TRACE_THREAD) {
        track.thread = &thread;
    } else {
        track.name = (char *)row->name;
        track.has_parent_uuid = true;
        track.parent_uuid = process_uuid(row->pid);
    }
    if (row->kind == ITTG_TRACE_COUNTER) {
        counter.unit_name = *row->unit ? (char *)row->unit : NULL;
        track.counter = &counter;
    }
    packet.track = &track;
    write_packet(data, &packet);
}

static void intern(struct perfetto *perfetto, const struct ittg_trace_event *event, uint64_t iid)
{
    Pb__Packet packet = PB__PACKET__INIT;
    Pb__Interned interned = PB__INTERNED__INIT;
    Pb__InternedText name = PB__INTERNED_TEXT__INIT;
    Pb__InternedText category = PB__INTERNED_TEXT__INIT;

    name.iid = category.iid = iid;
    name.text = (char *)event->name;
    category.text = (char *)event->category;
    interned.n_names = interned.n_categories = 1;
    interned.names = (Pb__InternedText *[]){&name};
    interned.categories = (Pb__InternedText *[]){&category};
    packet.interned = &interned;
    write_packet(perfetto, &packet);
    perfetto->interned[event->key] = true;
}

static void set_names(struct perfetto *perfetto, Pb__Event *message,
                      const struct ittg_trace_event *event)
{
    if (event->key == ITTG_NO_INDEX) {
        message->name = (char *)event->name;
        message->n_categories = 1;
        message->categories = (char **)&event->category;
        return;
    }
    message->has_name_iid = true;
    message->name_iid = (uint64_t)event->key + 1;
    message->n_category_iids = 1;
    message->category_iids = &message->name_iid;
    if (!perfetto->interned[event->key])
        intern(perfetto, event, message->name_iid);
}

static void set_annotations(struct perfetto *perfetto, Pb__Event *message, const GArray *arguments)
{
    g_array_set_size(perfetto->annotations, arguments->len);
    g_ptr_array_set_size(perfetto->annotation_list, 0);
    for (guint i = 0; i < arguments->len; i++) {
        const struct ittg_trace_argument *argument =
            &g_array_index(arguments, struct ittg_trace_argument, i);
        Pb__Annotation *annotation = &g_array_index(perfetto->annotations, Pb__Annotation, i);
        pb__annotation__init(annotation);
        annotation->name = (char *)argument->name;
        annotation->string_value = (char *)argument->text;
        annotation->has_int_value = !argument->text;
        annotation->int_value = argument->number;
        g_ptr_array_add(perfetto->annotation_list, annotation);
    }
    message->n_annotations = arguments->len;
    message->annotations = (Pb__Annotation **)perfetto->annotation_list->pdata;
}

static void set_value(Pb__Event *message, const struct ittg_sample *sample)
{
    bool fits = sample->type == ITTG_VALUE_SIGNED ||
                (sample->type == ITTG_VALUE_UNSIGNED && sample->value.bits <= INT64_MAX);

    message->has_counter_value = fits;
    message->counter_value = sample->value.integer;
    message->has_double_counter_value = !fits;
    message->double_counter_value = (double)ittg_sample_value(sample);
}

/* With `fields`, it only packs the event into those, less its time. */
static void make_packet(struct perfetto *perfetto, const struct ittg_trace_event *event,
                        struct packed_fields *fields)
{
    Pb__Packet packet = PB__PACKET__INIT;
    Pb__Event message = PB__EVENT__INIT;

    message.type = event_types[event->type];
    message.track_uuid = event->tid;
    if (event->type == ITTG_TRACE_VALUE)
        set_value(&message, event->sample);
    else if (event->type != ITTG_TRACE_END)
        set_names(perfetto, &message, event);
    if (event->arguments->len)
        set_annotations(perfetto, &message, event->arguments);
    message.n_flow_ids = event->flows->starting->len;
    message.flow_ids = (uint64_t *)event->flows->starting->data;
    message.n_terminating_flow_ids = event->flows->ending->len;
    message.terminating_flow_ids = (uint64_t *)event->flows->ending->data;

    packet.has_timestamp = !fields;
    packet.timestamp = (uint64_t)event->time_ns;
    packet.event = &message;
    if (!fields) {
        write_packet(perfetto, &packet);
        return;
    }
    join_sequence(perfetto, &packet);
    g_assert(pb__packet__get_packed_size(&packet) <= sizeof(fields->bytes));
    fields->size = (uint8_t)pb__packet__pack(&packet, fields->bytes);
    fields->tid = event->tid;
}

static bool is_plain_edge(const struct ittg_trace_event *event)
{
    return !event->arguments->len && !event->flows->starting->len && !event->flows->ending->len &&
           (event->type == ITTG_TRACE_END ||
            (event->type == ITTG_TRACE_BEGIN && event->key != ITTG_NO_INDEX));
}

static void write_event(void *data, const struct ittg_trace_event *event)
{
    struct perfetto *perfetto = data;
    bool is_end = event->type == ITTG_TRACE_END;

    if (!is_plain_edge(event)) {
        make_packet(perfetto, event, NULL);
        return;
    }
    struct packed_fields *fields = is_end ? &perfetto->end : &perfetto->begins[event->key];
    if (fields->tid != event->tid)
        make_packet(perfetto, event, fields);
    write_plain_packet(perfetto, (uint64_t)event->time_ns, fields);
}

bool ittg_export_perfetto(const struct ittg_export *export, G_GNUC_UNUSED GError **error)
{
    struct perfetto perfetto = {
        .out = export->out,
        .interned = g_new0(bool, export->timeline->name_count),
        .begins = g_new0(struct packed_fields, export->timeline->name_count),
        .deflater = ittg_deflater_new(write_block, &perfetto),
        .bytes = g_byte_array_new(),
        .annotations = g_array_new(false, false, sizeof(Pb__Annotation)),
        .annotation_list = g_ptr_array_new(),
    };
    Pb__Packet first = PB__PACKET__INIT;

    write_packet(&perfetto, &first);
    ittg_trace_write(export, &(struct ittg_trace_sink){write_row, write_event, &perfetto});
    end_block(&perfetto);
    ittg_deflater_free(perfetto.deflater);
    g_free(perfetto.begins);
    g_free(perfetto.interned);
    g_byte_array_unref(perfetto.bytes);
    g_array_unref(perfetto.annotations);
    g_ptr_array_unref(perfetto.annotation_list);
    return true;
}
