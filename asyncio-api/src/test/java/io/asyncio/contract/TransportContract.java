package io.asyncio.contract;

/** All that holds for one end of a stream connection, however it was made. */
public interface TransportContract
        extends ReadingContract,
                WritingContract,
                FlowControlContract,
                ClosingContract,
                CutContract,
                CallbackFailureContract,
                StreamsContract,
                StreamFormatsContract,
                RandomTrafficContract {}
