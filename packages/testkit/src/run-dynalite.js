// Runs dynalite on the given port. It keeps every row, so it has no call that turns expiry on: that one is only answered.
import dynalite from 'dynalite'

const server = dynalite({ createTableMs: 0 })
const [serve] = server.listeners('request')
server.removeAllListeners('request').on('request', (request, response) => {
  if (request.headers['x-amz-target']?.endsWith('.UpdateTimeToLive')) response.end('{}')
  else serve(request, response)
})
server.listen(Number(process.argv[2]), '127.0.0.1', () => console.log('listening'))
