#include <locale.h>
#include <math.h>

#include "diagnose/findings.h"
#include "simulated.h"
#include "tui/frame.h"
#include "tui/health.h"
#include "unit.h"

#define START 1e9
#define HOSTILE "\033[2J\a\xff\xc2\x9b 漢字漢字 e\xcc\x81"

static struct model model;
static struct canvas canvas;
static struct buffer text;

static void add_change(struct report *reading)
{
    *REPORT_ADD(reading, changes) = (struct change){
        1, START + 2.5, "world", OUTCOME_APPLIED, HOSTILE, 4, 4, 0.01, false, UNKNOWN, NULL};
    *REPORT_ADD(reading, settings) = (struct setting){1, "algorithm", "1", "0", NULL};
}

/* Each rank sends to the next. The largest job has its rows by host. */
static void add_sites_and_peers(struct report *reading, int64_t ranks)
{
    *REPORT_ADD(reading, sites) =
        (struct site){"MPI_Recv", HOSTILE, HOSTILE, 7, HOSTILE, .seconds = 1};
    REPORT_ADD(reading, sites);
    const char *host = ranks == 300 ? HOSTILE : NULL;
    for (int64_t rank = 0; rank < ranks; rank++)
        *REPORT_ADD(reading, peers) =
            (struct peer){rank, (rank + 1) % ranks, 1024, host, host, host ? 2 : UNKNOWN};
}

static void load(int64_t ranks)
{
    struct report report = {0};
    setlocale(LC_CTYPE, "C.UTF-8");
    model_open(&model, &(struct job_ref){.id = SIMULATED_ID, .running = true});
    for (int second = 1; second <= 5; second++) {
        simulate_reading(&report, ranks, START, second);
        report.jobs.rows[0].command = HOSTILE;
        add_change(&report);
        REPORT_ADD(&report, comms)->name = HOSTILE;
        REPORT_ADD(&report, fabrics)->problem = HOSTILE;
        REPORT_ADD(&report, ports)->device = HOSTILE;
        REPORT_ADD(&report, port_counters)->device = HOSTILE;
        add_sites_and_peers(&report, ranks);
        findings_add(&report);
        model_take_reading(&model, &report);
    }
    REPORT_ADD(&report, jobs);
    struct variable *variable = REPORT_ADD(&report, variables);
    *variable = (struct variable){"algorithm", "int", 1, "0", "0=plain,1=ring", .effect = "live"};
    REPORT_ADD(&report, variables)->name = HOSTILE;
    REPORT_ADD(&report, pvars)->name = HOSTILE;
    model_take_catalog(&model, &report, plugin_find(""));
}

/* The frame as text, with a newline after each row. */
static const char *draw(struct ui *ui, int width, int height)
{
    frame_draw(canvas_begin(&canvas, width, height), &model, ui, START + 5);
    buffer_free(&text);
    for (int y = 0; y < height; y++) {
        canvas_row_text(&canvas, y, &text);
        buffer_add(&text, "\n", 1);
    }
    return buffer_text(&text);
}

static void type(struct ui *ui, const char *keys)
{
    for (; *keys; keys++) {
        draw(ui, 80, 24);
        ui_press(ui, &model, *keys);
    }
}

/* Draws inside a border, which must stay blank, and finds nothing that a terminal would obey. */
static bool stays_inside(struct ui *ui, int width, int height)
{
    struct area area = canvas_begin(&canvas, width + 2, height + 2);
    frame_draw((struct area){&canvas, 1, 1, width, height}, &model, ui, START + 5);
    for (int i = 0; i < area.width * area.height; i++) {
        int x = i % area.width, y = i / area.width;
        uint32_t code = canvas.cells[i].code;
        bool border = !x || !y || x > width || y > height;
        if ((border && (code != ' ' || canvas.cells[i].inverse)) || (code && code < ' ') ||
            (code >= 0x7f && (code < 0xa0 || !canvas.utf8)))
            return false;
    }
    return true;
}

static void every_view_fits_every_size(void)
{
    static const int64_t sizes[] = {0, 1, 4, 300};
    static const int widths[] = {0, 1, 7, 23, 40, 59, 79, 80, 97, 133, 171, 600};
    static const int heights[] = {0, 1, 3, 6, 11, 17, 24, 61};
    static const char *const ways[] = {"1",   "2G",  "3", "4",  "5G", "6G",   "7",
                                       "8",   "8[[", "9", "?",  "1R", "6\n",  "6\n\n",
                                       "2/x", "0G",  "F", "FG", "PG", "4\nsG"};
    for (size_t i = 0; i < COUNT_OF(sizes) * COUNT_OF(ways); i++) {
        struct ui ui = {.interval = 1};
        load(sizes[i / COUNT_OF(ways)]);
        type(&ui, ways[i % COUNT_OF(ways)]);
        for (size_t j = 0; j < COUNT_OF(widths) * COUNT_OF(heights); j++) {
            canvas.utf8 = (i + j + j / COUNT_OF(widths)) % 2;
            CU_ASSERT(
                stays_inside(&ui, widths[j % COUNT_OF(widths)], heights[j / COUNT_OF(widths)]));
        }
        dialog_close(&ui.dialog);
    }
}

static void the_first_screen_names_the_late_rank(void)
{
    static const int64_t sizes[] = {4, 48, 10000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct buffer named = {0};
        load(sizes[i]);
        buffer_printf(&named, "waiting for rank %d:", (int)(sizes[i] * 2 / 3));
        for (int width = 80; width < 260; width += 35) {
            for (int height = 24; height < 70; height += 15) {
                const char *frame = draw(&(struct ui){.interval = 1}, width, height);
                CU_ASSERT(strstr(frame, named.data) && strstr(frame, "MPI_Allreduce  ") &&
                          strstr(frame, "  2%  ") && strstr(frame, "Fabric") &&
                          strstr(frame, "\nq quit"));
            }
        }
        buffer_free(&named);
    }
}

static void the_matrix_fits_any_job(void)
{
    static const struct {
        int64_t ranks;
        const char *first, *last;
    } jobs[] = {
        {2, "\n0           ·    1.0 KiB ", "\n1     1.0 KiB          · "},
        {16, "\n 0 · ██· · ", "\n15 ██· · "},
        {100000, "\n     0 ██░░· · ", "\n 93750 ░░· · "},
    };
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        struct ui ui = {.interval = 1};
        load(jobs[i].ranks);
        canvas.utf8 = true;
        type(&ui, "P");
        const char *frame = draw(&ui, 80, 24);
        CU_ASSERT(strstr(frame, jobs[i].first) && strstr(frame, jobs[i].last));
    }
}

static void the_selected_row_stays_in_sight(void)
{
    struct ui ui = {.interval = 1};
    load(300);
    type(&ui, "2G");
    for (int height = 8; height < 50; height++)
        CU_ASSERT_PTR_NOT_NULL(strstr(draw(&ui, 80, height), "\n  299 node0004"));
    type(&ui, "sssr");
    draw(&ui, 80, 24);
    CU_ASSERT_EQUAL(ui.picked, 200);
    ui_click(&ui, &model, canvas_click(&canvas, 3, 4));
    draw(&ui, 80, 24);
    CU_ASSERT_EQUAL(ui.picked, 0);
}

static void only_a_yes_changes_the_job(void)
{
    static const char keys[] = "123456789jkgGsr/\n\n\033[]{}fcCuRy?pa\177";
    struct ui ui = {.interval = 1};
    load(20);
    for (int i = 0; i < 3000; i++) {
        CU_ASSERT(stays_inside(&ui, (int)(unit_random() % 140), (int)(unit_random() % 30)));
        char key = keys[unit_random() % (sizeof keys - 1)];
        ui_press(&ui, &model, key);
        CU_ASSERT(!ui.dialog.to_send || ui.dialog.request.dry_run || key == 'y');
        ui.dialog.to_send = false;
    }
    dialog_close(&ui.dialog);
}

static void stepping_back_shows_what_held_then(void)
{
    struct ui ui = {.interval = 1};
    load(4);
    type(&ui, "[[");
    CU_ASSERT(strstr(draw(&ui, 80, 24), "at 3.0 s") && strstr(text.data, "ring (1)"));
    type(&ui, "[");
    CU_ASSERT(strstr(draw(&ui, 80, 24), "at 2.0 s") && !strstr(text.data, "ring (1)"));
    CU_ASSERT_PTR_NOT_NULL(strstr(text.data, " 14.4k ")); /* 2 s of 1800 calls on 4 ranks */
}

static void a_long_trace_spans_the_run(void)
{
    struct report report = {0};
    double values[3];
    load(1);
    for (int second = 6; second <= 5 * MOST_MOMENTS; second++) {
        simulate_reading(&report, 1, START, second);
        model_take_reading(&model, &report);
    }
    trace_plot(&model.trace, MEASURE_CALLS, "MPI_Recv", START - 2000, START + 4000, values, 3);
    CU_ASSERT(isnan(values[0]));
    CU_ASSERT_DOUBLE_EQUAL(values[1], 1800, 1e-6);
    CU_ASSERT_DOUBLE_EQUAL(values[2], 1800, 1e-6);
}

SUITE("dashboard", TEST(every_view_fits_every_size), TEST(the_first_screen_names_the_late_rank),
      TEST(the_matrix_fits_any_job), TEST(the_selected_row_stays_in_sight),
      TEST(only_a_yes_changes_the_job), TEST(stepping_back_shows_what_held_then),
      TEST(a_long_trace_spans_the_run))
