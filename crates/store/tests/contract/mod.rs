//! What a store must do on every engine.

pub mod cases;
pub mod digests;
mod faults;
pub mod fixtures;
pub mod frozen;
pub mod model;
pub mod reading;
pub mod repeats;
pub mod search;
pub mod spans;
pub mod templates;
pub mod upkeep;

/// Makes a test of each case. `$with_engine` runs one on a new, empty engine.
macro_rules! contract_tests {
    ($with_engine:ident) => {
        contract_tests!($with_engine:
            cases::engine_orders_overwrites_and_deletes_rows,
            cases::many_ranges_scan_as_each_does_alone,
            cases::a_replay_adds_nothing,
            cases::one_millisecond_pages_in_order_both_ways,
            cases::a_damaged_block_is_reported_and_the_rest_reads,
            cases::a_page_is_bounded_in_bytes,
            cases::merging_leaves_one_block,
            cases::a_merge_never_reaches_across_a_hole,
            cases::expiry_drops_whole_days,
            cases::a_forgotten_owner_can_log_again,
            cases::a_merge_does_not_bring_back_what_was_forgotten,
            cases::forgetting_a_source_leaves_the_others,
            cases::a_batch_survives_the_wire_or_is_refused,
            cases::a_later_format_is_refused,
            digests::answers_from_digests_equal_a_plain_scans,
            digests::a_digested_past_is_answered_without_its_blocks,
            digests::a_digest_keeps_no_text_of_what_is_forgotten,
            frozen::rows_of_format_1_read_whole,
            model::lists_counts_and_pages_equal_the_model,
            reading::a_newest_page_lists_little_of_a_long_history,
            reading::summaries_answer_histograms_and_stack_counts,
            reading::a_cause_without_frames_is_an_exception,
            reading::wordings_count_each_line_once_though_a_merge_interrupts_them,
            reading::a_wordings_count_is_that_of_its_search,
            reading::a_search_that_pauses_misses_and_repeats_nothing,
            reading::any_search_can_be_cancelled,
            repeats::a_line_by_two_routes_is_read_as_often_as_either_has_it,
            repeats::a_file_that_was_pulled_before_there_were_marks_gets_them,
            search::search_gives_what_a_naive_scan_gives,
            spans::a_scope_with_a_span_has_just_its_records_and_places,
            spans::forgetting_a_span_leaves_the_rest_of_its_blocks,
            templates::the_skip_never_hides_a_match,
            upkeep::processes_and_sources_leave_with_their_last_day,
            upkeep::a_process_stays_while_a_day_of_version_0_1_may_hold_it,
            upkeep::a_repair_relists_blocks_and_leaves_room_for_a_lost_one,
            upkeep::a_repair_does_not_bring_back_what_was_forgotten
        );
    };
    ($with_engine:ident: $($module:ident::$case:ident),*) => {
        $(#[test] fn $case() { $with_engine(contract::$module::$case) })*
    };
}
