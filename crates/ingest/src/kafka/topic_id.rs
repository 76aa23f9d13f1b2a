//! A topic's id, which tells it from an earlier topic of the same name.
//! librdkafka can ask for it, but the rdkafka crate does not wrap the call.

#![allow(unsafe_code)]

use std::{
    ffi::{CStr, CString, c_char},
    time::Duration,
};

use rdkafka::{ClientContext, bindings::*, client::Client};

/// Frees one of librdkafka's objects when it goes out of scope.
struct Owned<T>(*mut T, unsafe extern "C" fn(*mut T));

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: each `Owned` is made from a new object and the function that frees its type.
            unsafe { (self.1)(self.0) }
        }
    }
}

/// Brokers before Kafka 2.8 have no topic ids, and give 0.
pub fn topic_id<C: ClientContext>(client: &Client<C>, name: &str, timeout: Duration) -> Result<u128, String> {
    let name = CString::new(name).map_err(|error| error.to_string())?;
    let mut names = [name.as_ptr()];
    // SAFETY: the client outlives this call, librdkafka copies the request, and all that is read
    // from the reply is read while `event` is alive. Every pointer that can be null is checked.
    unsafe {
        let queue = Owned(rd_kafka_queue_new(client.native_ptr()), rd_kafka_queue_destroy);
        let topics = Owned(
            rd_kafka_TopicCollection_of_topic_names(names.as_mut_ptr(), names.len()),
            rd_kafka_TopicCollection_destroy,
        );
        rd_kafka_DescribeTopics(client.native_ptr(), topics.0, std::ptr::null(), queue.0);
        let event = Owned(rd_kafka_queue_poll(queue.0, timeout.as_millis() as i32), rd_kafka_event_destroy);
        if event.0.is_null() {
            return Err("no broker answered in time".into());
        }
        let result = rd_kafka_event_DescribeTopics_result(event.0);
        let mut count = 0;
        let descriptions = if result.is_null() {
            std::ptr::null()
        } else {
            rd_kafka_DescribeTopics_result_topics(result, &mut count).cast_const()
        };
        if count == 0 {
            return Err(text(rd_kafka_event_error_string(event.0)));
        }
        let error = rd_kafka_TopicDescription_error(*descriptions);
        if !error.is_null() {
            return Err(text(rd_kafka_error_string(error)));
        }
        let id = rd_kafka_TopicDescription_topic_id(*descriptions);
        let (high, low) = (rd_kafka_Uuid_most_significant_bits(id), rd_kafka_Uuid_least_significant_bits(id));
        Ok(u128::from(high as u64) << 64 | u128::from(low as u64))
    }
}

/// # Safety
/// `pointer` is null or a live C string.
unsafe fn text(pointer: *const c_char) -> String {
    if pointer.is_null() {
        String::new()
    } else {
        unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into()
    }
}
