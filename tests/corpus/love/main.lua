-- A LÖVE game with two stalls: a full collection in frame 60, and reads from the disk in frame 90.
local frame, entities = 0, {}

function love.load()
    love.window.setMode(320, 240, {vsync = 0})
    for i = 1, 1000000 do
        entities[i] = {x = i % 320, y = i % 240, tags = {}}
    end
    collectgarbage("stop")
end

local function open_level()
    local archive = assert(love.filesystem.newFile("levels/cave.pak", "r"))
    for i = 1, 2000 do
        archive:seek((8192 - 4 * i) * 4096) -- Backwards, so that the kernel reads nothing ahead.
        archive:read(512)
    end
    archive:close()
end

function love.update()
    for i = 1, 300000 do
        entities[i].x = (entities[i].x + 1) % 320
    end
    if frame == 60 then
        collectgarbage("collect")
    elseif frame == 90 then
        open_level()
    elseif frame == 120 then
        love.event.quit()
    end
    frame = frame + 1
end

function love.draw()
    for i = 1, 100 do
        love.graphics.rectangle("fill", entities[i].x, entities[i].y, 4, 4)
    end
end
