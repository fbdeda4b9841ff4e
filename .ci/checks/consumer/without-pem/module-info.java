module plain {
    requires io.asyncio.netty;
}
