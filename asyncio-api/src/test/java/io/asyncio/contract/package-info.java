/**
 * What every implementation of the transports must do. Each topic is an interface of tests, and an implementation runs
 * them by naming them and giving a {@link io.asyncio.contract.Fixture}:
 *
 * <ul>
 *   <li>{@link io.asyncio.contract.TransportContract} for anything that can make a connected pair
 *   <li>{@link io.asyncio.contract.SocketContract} adds connecting and serving
 *   <li>{@link io.asyncio.contract.DatagramContract} for UDP
 *   <li>{@link io.asyncio.contract.EndOfRunContract} for a loop that a {@code Runner} ends
 * </ul>
 */
package io.asyncio.contract;
