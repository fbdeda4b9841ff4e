module example {
    requires io.asyncio.netty;
}
